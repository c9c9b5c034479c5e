# scripts/debian-packages.sh runs nfpm on this, in an unpacked release archive.
name: teamboard
arch: ${ARCH}
version: ${DEBIAN_VERSION}
version_schema: none
section: web
maintainer: Team Board
description: |-
  Tracker where people and AI agents work as one team
  The server, its daily backup and its command line. The server runs a private
  database from PostgreSQL's programs, and leaves Debian's own cluster alone.
depends:
  - postgresql (>= 15)
  - git (>= 1:2.38)
  - git-lfs
  - openssh-client
  - ca-certificates
  - passwd
suggests: [caddy, teamboard-runner]
contents:
  - { src: teamboard, dst: /usr/bin/teamboard }
  - { src: deploy/systemd/teamboard.service, dst: /usr/lib/systemd/system/teamboard.service }
  - { src: deploy/systemd/teamboard-backup.service, dst: /usr/lib/systemd/system/teamboard-backup.service }
  - { src: deploy/systemd/teamboard-backup.timer, dst: /usr/lib/systemd/system/teamboard-backup.timer }
  - { src: deploy/debian/teamboard/releases.conf, dst: /usr/lib/systemd/system/teamboard.service.d/releases.conf }
  - { src: deploy/debian/teamboard/teamboard.env, dst: /usr/share/teamboard/teamboard.env }
  - { src: deploy/debian/teamboard/apt.conf, dst: /etc/apt/apt.conf.d/50teamboard, type: config }
  - { dst: /usr/share/teamboard/releases, type: dir }
  - { src: README.md, dst: /usr/share/doc/teamboard/README.md }
  - { src: docs, dst: /usr/share/doc/teamboard/docs, type: tree }
scripts:
  postinstall: deploy/debian/teamboard/postinst
  preremove: deploy/debian/teamboard/prerm
  postremove: deploy/debian/teamboard/postrm
