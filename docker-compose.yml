name: zhuanming

x-application: &application
  build: &build
    context: .
    args: &mirror
      PIP_INDEX_URL:
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &environment
    DATABASE_URL: postgresql://zhuanming@postgres:5432/zhuanming
    # Kept out of the URL, where some characters would need escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Copy .env.example to .env and set POSTGRES_PASSWORD}
    REDIS_URL: redis://redis:6379/0
    TZ: ${TZ:-Asia/Shanghai}  # Work is counted, and deadlines end, by its days.
    ZHUANMING_ALLOWED_HOSTS:
    ZHUANMING_AUTOMATIC_BACKUPS:
    ZHUANMING_BACKUPS: /backups  # Only web has it, and makes the backups.
    ZHUANMING_CERTIFICATE:
    ZHUANMING_HOME: /data
    ZHUANMING_HTTPS:
    ZHUANMING_KEPT_MODELS:
    ZHUANMING_KEY:
    ZHUANMING_PUBLIC_URL:
  volumes:
    - home:/data
  logging: &logging
    driver: local  # Rotates, as the default driver does not.

services:
  web:
    <<: *application
    command: zhuanming serve --host 0.0.0.0 --port 8000 --workers 0
    volumes:
      - home:/data
      - ${BACKUP_FOLDER:-backups}:/backups
    ports:
      - "${WEB_ADDRESS:-127.0.0.1}:${WEB_PORT:-8000}:8000"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.build_opener(web.ProxyHandler({})).open("http://127.0.0.1:8000/api/v1/health/")
      interval: 15s
      timeout: 10s
      retries: 4
      start_period: 2m

  worker:
    <<: *application
    command: zhuanming worker
    deploy:
      replicas: ${WORKERS:-2}
    depends_on:
      # Not service_healthy: web is healthy only once a worker answers.
      # A worker itself waits until web has migrated the database.
      web: {condition: service_started}
    healthcheck: &worker_check
      test: [CMD, zhuanming, worker, --check]
      interval: 30s
      timeout: 20s
      retries: 3
      start_period: 2m

  neural:
    <<: *application
    profiles: [neural]
    build:
      <<: *build
      args:
        <<: *mirror
        NEURAL: "yes"
    command: zhuanming worker --queue neural
    environment:
      <<: *environment
      HF_ENDPOINT:
      HF_HOME: /data/encoders
    depends_on:
      web: {condition: service_started}
    healthcheck: *worker_check

  remote:
    <<: *application
    profiles: [remote]
    command: zhuanming worker --queue remote
    depends_on:
      web: {condition: service_started}
    healthcheck: *worker_check

  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: zhuanming
      POSTGRES_PASSWORD: *password
      POSTGRES_INITDB_ARGS: --encoding=UTF8
    volumes:
      - postgres:/var/lib/postgresql/data
    logging: *logging
    healthcheck:
      # Over TCP, because the temporary server of the first start answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, zhuanming]
      interval: 5s
      timeout: 5s
      retries: 12
      start_period: 1m

  redis:
    image: redis:7
    user: redis
    restart: unless-stopped
    volumes:
      - redis:/data
    logging: *logging
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      timeout: 5s
      retries: 12

volumes:
  backups:
  home:
  postgres:
  redis:
