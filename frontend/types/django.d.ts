// The globals that views/translations.py defines.

declare function gettext(message: string): string;
declare function interpolate(format: string, values: Array<string | number>, named?: false): string;
declare function interpolate(
  format: string,
  values: Record<string, string | number>,
  named: true,
): string;
