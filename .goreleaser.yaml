version: 2
project_name: earshot

builds:
  - main: ./cmd/earshot
    env: [CGO_ENABLED=0, GOTOOLCHAIN=go1.27.3, GOEXPERIMENT=simd]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    name_template: "earshot_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE, README.md, CHANGELOG.md, docs, deploy]

checksum:
  name_template: checksums.txt

# CHANGELOG.md serves instead.
changelog:
  disable: true
