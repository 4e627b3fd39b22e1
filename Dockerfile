FROM python:3.12-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
# A package mirror, if the build is given one.
ARG PIP_INDEX_URL
WORKDIR /source
RUN python -m venv /opt/zhuanming
# The pins come first, so that a change to the source reuses this layer.
COPY requirements.txt ./
RUN /opt/zhuanming/bin/pip install -r requirements.txt
COPY . ./
RUN /opt/zhuanming/bin/pip install --no-deps .
ARG NEURAL=no
RUN [ "$NEURAL" = no ] || /opt/zhuanming/bin/pip install \
    -c requirements.txt -c constraints-neural.txt ".[neural]"

FROM python:3.12-slim
# The user needs a home: Numba keeps its compiled code there.
RUN useradd --create-home --uid 1000 zhuanming && install -d -o zhuanming -m 700 /data /backups
COPY --from=build /opt/zhuanming /opt/zhuanming
ENV PATH=/opt/zhuanming/bin:$PATH PYTHONUNBUFFERED=1 ZHUANMING_HOME=/data
USER zhuanming
WORKDIR /home/zhuanming
EXPOSE 8000
CMD ["zhuanming", "serve", "--host", "0.0.0.0", "--port", "8000"]
