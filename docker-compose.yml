# Earshot's API and workers on Postgres and a Temporal server. See docs/install.md.
name: earshot

x-password: &password ${POSTGRES_PASSWORD:?set it in .env, as docs/install.md shows}

x-earshot: &earshot
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Slack, GitHub and other EARSHOT_ settings come from here.
  env_file: [{path: .env, required: false}]
  environment:
    EARSHOT_ADMIN_TOKEN: ${EARSHOT_ADMIN_TOKEN:?set it in .env, as docs/install.md shows}
    EARSHOT_PUBLIC_URL: ${EARSHOT_PUBLIC_URL:-http://localhost:8080}
    EARSHOT_LISTEN: 0.0.0.0:8080
    EARSHOT_CONFIG: /etc/earshot/earshot.yaml
    EARSHOT_DATABASE_URL: postgres://earshot@postgres/earshot?sslmode=disable
    PGPASSWORD: *password
    EARSHOT_TEMPORAL_ADDRESS: temporal:7233
    EARSHOT_TEMPORAL_NAMESPACE: earshot
  volumes:
    - earshot:/data
    - ./deploy/earshot:/etc/earshot:ro

x-temporal-job: &temporal-job
  image: temporalio/admin-tools:1.31.2
  restart: on-failure:10
  entrypoint: [/bin/sh]
  volumes: ["./deploy/temporal:/deploy:ro"]

services:
  api:
    <<: *earshot
    command: [serve, --role, api]
    # Only this machine's TLS proxy reaches it, so deploy/earshot/earshot.yaml can believe X-Forwarded-For.
    ports: ["127.0.0.1:8080:8080"]
    # Intake needs only Postgres.
    depends_on:
      postgres: {condition: service_healthy}

  worker:
    <<: *earshot
    command: [serve, --role, worker]
    depends_on:
      temporal-namespace: {condition: service_completed_successfully}

  postgres:
    image: postgres:16.10-bookworm
    restart: unless-stopped
    command: [postgres, -c, max_connections=300, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    shm_size: 256mb
    environment:
      POSTGRES_USER: earshot
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/temporal/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      # Over TCP, because the first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, earshot]
      interval: 5s
      retries: 24

  temporal-schema:
    <<: *temporal-job
    command: [/deploy/schema.sh]
    environment:
      SQL_PASSWORD: *password
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    image: temporalio/server:1.31.2
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: earshot
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      NUM_HISTORY_SHARDS: "16"
      DYNAMIC_CONFIG_FILE_PATH: /deploy/dynamic-config.yaml
    volumes: ["./deploy/temporal:/deploy:ro"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      retries: 24
    depends_on:
      temporal-schema: {condition: service_completed_successfully}

  temporal-namespace:
    <<: *temporal-job
    command: [/deploy/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: {condition: service_healthy}

networks:
  default:
    # Fixed, because deploy/earshot/earshot.yaml names it as the proxy's.
    ipam:
      config: [{subnet: 172.29.83.0/24}]

volumes:
  earshot:
  postgres:
