# docker compose up                                   the service and PostgreSQL, on 127.0.0.1:8000
# docker compose --profile scale up replica worker    two replicas, on 8001 and 8002, and a worker for the tasks
name: lookalike

x-environment: &environment
  LOOKALIKE_DATABASE_URL: postgresql://lookalike@database/lookalike
  PGPASSWORD: ${POSTGRES_PASSWORD:-lookalike}
  LOOKALIKE_ADMIN_KEY: ${LOOKALIKE_ADMIN_KEY:-}
  LOOKALIKE_READ_KEY: ${LOOKALIKE_READ_KEY:-}
  LOOKALIKE_READ_COLLECTIONS: ${LOOKALIKE_READ_COLLECTIONS:-}
  LOOKALIKE_READ_FIELDS: ${LOOKALIKE_READ_FIELDS:-}
  # Other containers call the services by their names.
  LOOKALIKE_ALLOWED_HOSTS: lookalike,replica,${LOOKALIKE_ALLOWED_HOSTS:-}
  LOOKALIKE_CORS_ORIGINS: ${LOOKALIKE_CORS_ORIGINS:-}
  # Safe only because every port below is published on loopback. Set a key before you change that.
  LOOKALIKE_ALLOW_OPEN: "true"

x-lookalike: &lookalike
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  environment: *environment
  volumes:
    - models:/data
  depends_on:
    database:
      condition: service_healthy

services:
  lookalike:
    <<: *lookalike
    ports:
      - 127.0.0.1:8000:8000

  replica:
    <<: *lookalike
    profiles: [scale]
    environment:
      <<: *environment
      LOOKALIKE_RUN_TASKS: "false"
    deploy:
      replicas: 2
    ports:
      - 127.0.0.1:8001-8002:8000

  worker:
    <<: *lookalike
    profiles: [scale]
    command: [lookalike, worker]
    healthcheck:
      disable: true

  database:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: lookalike
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-lookalike}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lookalike]
      interval: 3s
      retries: 20

volumes:
  models:
  database:
