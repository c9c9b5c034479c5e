# From the repository's root:
#   docker build -f deploy/Dockerfile -t teamboard .
#   docker build -f deploy/Dockerfile -t teamboard-runner --target runner .

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X uix.su/teamboard/internal/version.release=${VERSION}" \
    -o /out/ ./cmd/teamboard ./cmd/teamboard-runner

# Agents work in this image, so extend it with your projects' compilers.
FROM node:22-bookworm-slim AS runner
ARG AGENT_PACKAGES=opencode-ai@1.19.5
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git git-lfs openssh-client procps tini \
    && rm -rf /var/lib/apt/lists/* \
    && npm install --global ${AGENT_PACKAGES} \
    && npm cache clean --force
COPY --from=build /out/ /usr/local/bin/
USER 1000:1000
ENV HOME=/home/node
WORKDIR /home/node
ENTRYPOINT ["tini", "--", "teamboard-runner"]

# The tracker has no PostgreSQL of its own here: set TEAMBOARD_DATABASE_URL.
FROM debian:bookworm-slim AS tracker
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git git-lfs openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/teamboard teamboard
COPY --from=build /out/teamboard /usr/local/bin/
USER 10001:10001
WORKDIR /var/lib/teamboard
ENV TEAMBOARD_DATA=/var/lib/teamboard TEAMBOARD_LISTEN=:8080
VOLUME /var/lib/teamboard
EXPOSE 8080
ENTRYPOINT ["tini", "--", "teamboard"]
CMD ["serve"]
