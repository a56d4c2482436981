# "goreleaser release --snapshot --clean" builds every archive and package into dist/.
version: 2
project_name: rankstep

before:
  hooks:
    - go run ./cmd/manpages build
    - sh -c 'gzip -9nf build/man/*.1'

builds:
  - main: ./cmd/rankstep
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    # The version comes from the commit that the Go toolchain records, and not from a linker flag.
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - README.md
      - docs/*.md
      - docs/*.png
      - { src: build/man/*.gz, dst: man, strip_parent: true }
      - { src: build/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    section: devel
    priority: optional
    maintainer: The rankstep authors
    description: |-
      time-travel debugger for MPI programs and their traces
      rankstep records an MPI run, says at which line it hangs or dies, and steps
      through it in both directions with SimGrid's clocks. It also opens traces
      in SimGrid's time-independent format.
    contents:
      - { src: build/man/*.gz, dst: /usr/share/man/man1/ }
      - { src: build/completions/rankstep.bash, dst: /usr/share/bash-completion/completions/rankstep }
      - { src: build/completions/rankstep.zsh, dst: /usr/share/zsh/vendor-completions/_rankstep }
      - { src: build/completions/rankstep.fish, dst: /usr/share/fish/vendor_completions.d/rankstep.fish }
      - { src: README.md, dst: /usr/share/doc/rankstep/README.md }
      - { src: docs/*.md, dst: /usr/share/doc/rankstep/docs/ }
      - { src: docs/*.png, dst: /usr/share/doc/rankstep/docs/ }

changelog:
  disable: true

release:
  disable: true
