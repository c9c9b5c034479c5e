# `docker compose up -d` starts PostgreSQL and the tracker, and `docker compose logs tracker`
# shows the link that creates the owner. Settings and profiles go in .env: see deploy/env.example.
name: teamboard

x-tracker-image: &tracker-image
  build:
    context: .
    dockerfile: deploy/Dockerfile
    target: tracker
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# How the tracker and the runner know a git server over SSH. Each keeps its own key in .ssh on its volume.
x-git-ssh: &git-ssh
  SSH_KNOWN_HOSTS: ${GIT_KNOWN_HOSTS:-}
  GIT_SSH_COMMAND: ssh -o BatchMode=yes -o "KnownHostsCommand=/usr/bin/printenv SSH_KNOWN_HOSTS"

x-after-tracker: &after-tracker
  tracker:
    condition: service_healthy

services:
  # Only the tracker shares its network, and no port is published.
  postgres:
    image: postgres:18-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: teamboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-teamboard}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C.UTF-8
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=teamboard]
      interval: 5s
      retries: 20

  tracker:
    <<: *tracker-image
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      <<: *git-ssh
      # The account on a plain git server over HTTP. git offers it to TRACKER_GIT_URL alone, and to nobody if that is empty.
      GIT_CONFIG_COUNT: ${TRACKER_GIT_URL:+3}
      GIT_CONFIG_KEY_0: credential.${TRACKER_GIT_URL:-}.username
      GIT_CONFIG_VALUE_0: ${TRACKER_GIT_USER:-teamboard}
      GIT_CONFIG_KEY_1: credential.${TRACKER_GIT_URL:-}.helper
      GIT_CONFIG_VALUE_1: '!f() { printf "password=%s\n" "$$(git config teamboard.token)"; }; f'
      GIT_CONFIG_KEY_2: teamboard.token
      GIT_CONFIG_VALUE_2: ${TRACKER_GIT_TOKEN:-}
      TEAMBOARD_DATABASE_URL: postgres://teamboard@postgres/teamboard?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:-teamboard}
      TEAMBOARD_PUBLIC_URL: ${TEAMBOARD_PUBLIC_URL:-http://127.0.0.1:8080}
      TEAMBOARD_TRUSTED_PROXY: ${TEAMBOARD_TRUSTED_PROXY:-172.29.80.0/24}
      TEAMBOARD_RELEASES: /usr/share/teamboard/releases
      TEAMBOARD_TIMEZONE: ${TEAMBOARD_TIMEZONE:-}
      TEAMBOARD_OWNER_TOKEN: ${TEAMBOARD_OWNER_TOKEN:-}
      TEAMBOARD_METRICS_TOKEN: ${TEAMBOARD_METRICS_TOKEN:-}
      TEAMBOARD_OIDC_ISSUER: ${TEAMBOARD_OIDC_ISSUER:-}
      TEAMBOARD_OIDC_CLIENT_ID: ${TEAMBOARD_OIDC_CLIENT_ID:-}
      TEAMBOARD_OIDC_CLIENT_SECRET: ${TEAMBOARD_OIDC_CLIENT_SECRET:-}
      TEAMBOARD_SPEECH_URL: ${TEAMBOARD_SPEECH_URL:-}
      TEAMBOARD_SPEECH_MODEL: ${TEAMBOARD_SPEECH_MODEL:-}
      TEAMBOARD_SPEECH_TOKEN: ${TEAMBOARD_SPEECH_TOKEN:-}
      TEAMBOARD_SPEECH_TIMEOUT: ${TEAMBOARD_SPEECH_TIMEOUT:-}
      TEAMBOARD_GITEA_URL: ${TEAMBOARD_GITEA_URL:-}
      TEAMBOARD_GITEA_TOKEN: ${TEAMBOARD_GITEA_TOKEN:-}
      # Without a public URL the board is at 127.0.0.1, which in Gitea's container is Gitea itself.
      TEAMBOARD_GITEA_WEBHOOK_URL: ${TEAMBOARD_GITEA_WEBHOOK_URL:-${TEAMBOARD_PUBLIC_URL:-http://tracker:8080}}
      TEAMBOARD_GITHUB_URL: ${TEAMBOARD_GITHUB_URL:-}
      TEAMBOARD_GITHUB_TOKEN: ${TEAMBOARD_GITHUB_TOKEN:-}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["tracker:/var/lib/teamboard", "${RELEASES:-releases}:/usr/share/teamboard/releases:ro"]
    networks:
      default:
      database:
      proxy:
        aliases: [upstream]
    stop_grace_period: 45s
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/readyz"]
      interval: 5s
      retries: 20

  caddy:
    profiles: [tls]
    image: caddy:2
    restart: unless-stopped
    environment:
      TEAMBOARD_PUBLIC_URL: ${TEAMBOARD_PUBLIC_URL:-}
      TEAMBOARD_UPSTREAM: upstream:8080
      GITEA_SITE: ${TEAMBOARD_GITEA_URL:-}
    command: [caddy, run, --config, "/etc/caddy/${CADDYFILE:-Caddyfile}", --adapter, caddyfile]
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes: ["./deploy/caddy:/etc/caddy:ro", "caddy:/data"]
    networks: [proxy, default]

  gitea:
    profiles: [gitea]
    image: gitea/gitea:1.25.5-rootless
    restart: unless-stopped
    environment:
      GITEA__database__DB_TYPE: sqlite3
      GITEA__security__INSTALL_LOCK: "true"
      GITEA__server__ROOT_URL: ${TEAMBOARD_GITEA_URL:-http://gitea:3000}
      GITEA__server__DISABLE_SSH: "true"
      GITEA__service__DISABLE_REGISTRATION: "true"
      GITEA__webhook__ALLOWED_HOST_LIST: external,tracker
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["gitea:/var/lib/gitea", "gitea-config:/etc/gitea"]

  telegram:
    profiles: [telegram]
    <<: *tracker-image
    command: [bridge, telegram]
    depends_on: *after-tracker
    environment:
      TEAMBOARD_URL: http://tracker:8080
      TEAMBOARD_TOKEN: ${BRIDGE_TOKEN:-}
      TEAMBOARD_TELEGRAM_TOKEN: ${TEAMBOARD_TELEGRAM_TOKEN:-}
      TEAMBOARD_TELEGRAM_PROXY: ${TEAMBOARD_TELEGRAM_PROXY:-}

  mattermost:
    profiles: [mattermost]
    <<: *tracker-image
    command: [bridge, mattermost]
    depends_on: *after-tracker
    environment:
      TEAMBOARD_URL: http://tracker:8080
      TEAMBOARD_TOKEN: ${MATTERMOST_BRIDGE_TOKEN:-}
      TEAMBOARD_MATTERMOST_URL: ${TEAMBOARD_MATTERMOST_URL:-}
      TEAMBOARD_MATTERMOST_TOKEN: ${TEAMBOARD_MATTERMOST_TOKEN:-}

  runner:
    profiles: [runner]
    build:
      context: .
      dockerfile: deploy/Dockerfile
      target: runner
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    command: [--config, /etc/teamboard/runner.toml]
    depends_on: *after-tracker
    environment:
      <<: *git-ssh
      TEAMBOARD_URL: http://tracker:8080
      CODER_TOKEN: ${CODER_TOKEN:-}
      GIT_TOKEN: ${GIT_TOKEN:-}
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
    volumes: ["./deploy/runner.toml:/etc/teamboard/runner.toml:ro", "runner:/home/node"]
    # It saves and pushes its work before it stops.
    stop_grace_period: 2m

networks:
  database:
    internal: true
  # The tracker believes forwarded addresses from this network alone.
  proxy:
    internal: true
    ipam:
      config:
        - subnet: 172.29.80.0/24

volumes:
  postgres:
  tracker:
  # It stays empty, and stands in until RELEASES names a folder.
  releases:
  caddy:
  gitea:
  gitea-config:
  runner:
