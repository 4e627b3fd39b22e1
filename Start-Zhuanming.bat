@echo off
rem Double-click to start Zhuanming and open it in the browser. Closing the window stops it.
chcp 65001 >nul
title Zhuanming
rem Without -3, py follows the script's first line to the Microsoft Store's stand-in for Python.
set "PYTHON=py -3"
%PYTHON% -c pass 2>nul
if errorlevel 1 set "PYTHON=python"
%PYTHON% -c pass
if errorlevel 1 goto no_python
%PYTHON% "%~dp0scripts\start" --open %*
if errorlevel 1 goto failed
exit /b 0

:no_python
echo Python is not installed. README.md says which one to get.
echo 尚未安装 Python。请按 README.zh.md 的说明安装。
:failed
pause
exit /b 1
