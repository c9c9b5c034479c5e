# scripts/debian-packages.sh runs nfpm on this, in an unpacked release archive.
name: teamboard-runner
arch: ${ARCH}
version: ${DEBIAN_VERSION}
version_schema: none
section: devel
maintainer: Team Board
description: |-
  Runner that gives a Team Board server's tasks to ACP agents
  It runs as a user of its own. The agent programs are installed separately.
depends:
  - git (>= 1:2.34)
  - git-lfs
  - openssh-client
  - ca-certificates
  - bubblewrap
  - procps
  - passwd
contents:
  - { src: teamboard-runner, dst: /usr/bin/teamboard-runner }
  - { src: deploy/systemd/teamboard-runner.service, dst: /usr/lib/systemd/system/teamboard-runner.service }
  - { src: deploy/runner.toml, dst: /usr/share/teamboard-runner/runner.toml }
  - { src: deploy/debian/teamboard-runner/runner.env, dst: /usr/share/teamboard-runner/runner.env }
  - { src: README.md, dst: /usr/share/doc/teamboard-runner/README.md }
  - { src: docs, dst: /usr/share/doc/teamboard-runner/docs, type: tree }
scripts:
  postinstall: deploy/debian/teamboard-runner/postinst
  preremove: deploy/debian/teamboard-runner/prerm
  postremove: deploy/debian/teamboard-runner/postrm
