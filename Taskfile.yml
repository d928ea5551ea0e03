version: "3"

set: [errexit, pipefail]

tasks:
  default:
    silent: true
    cmd: "{{shellQuote .TASK_EXE}} --list"

  ci:
    desc: Run all that CI runs
    cmds:
      - task: test
      - task: test:race
      - task: lint
      - task: fresh

  test:
    desc: Run every test
    cmd: go test {{.CLI_ARGS}} ./...

  test:race:
    desc: Run every test under the race detector
    cmd: go test -race {{.CLI_ARGS}} ./...

  test:faults:
    desc: Kill, restart and damage real processes, and check that nothing is lost
    cmd: go test -count=1 -v ./test/faults {{.CLI_ARGS}}

  fuzz:
    desc: Run each fuzz test for FUZZTIME (10s)
    vars:
      FUZZTIME: '{{.FUZZTIME | default "10s"}}'
    silent: true
    # Go fuzzes one function of one package at a time.
    cmd: |
      for package in $(go list ./...); do
        listed=$(go test -list '^Fuzz' "$package")
        for name in $listed; do
          [[ $name == Fuzz* ]] || continue
          echo "$package $name"
          go test -run '^$' -fuzz "^$name\$" -fuzztime {{.FUZZTIME}} "$package"
        done
      done

  lint:
    desc: Lint the Go code and the protobuf schemas, and check their format
    cmds:
      - .ci/install-tools golangci-lint buf
      - .tools/golangci-lint run {{.CLI_ARGS}}
      - .tools/buf lint
      - .tools/buf format --diff --exit-code

  generate:
    desc: Format the protobuf schemas and generate their Go code
    cmds:
      - .ci/install-tools buf protoc-gen-go protoc-gen-connect-go
      - .tools/buf format --write
      - find proto \( -name '*.pb.go' -o -name '*.connect.go' \) -delete
      - PATH="$PWD/.tools:$PATH" buf generate

  fresh:
    desc: Check that generated code and go.mod are up to date, and change neither
    cmds:
      - .ci/install-tools buf protoc-gen-go protoc-gen-connect-go
      - |
        generated=$(mktemp -d)
        trap 'rm -rf "$generated"' EXIT
        PATH="$PWD/.tools:$PATH" buf generate --output "$generated"
        diff -ru --exclude '*.proto' proto "$generated/proto" || { echo 'Generated code is stale: run "task generate".'; exit 1; }
      - go mod tidy -diff

  dist:
    desc: Build a static binary for each of PLATFORMS into dist/
    vars:
      PLATFORMS: '{{.PLATFORMS | default "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64"}}'
    cmds:
      - for: {var: PLATFORMS}
        cmd: >-
          CGO_ENABLED=0 GOOS={{dir .ITEM}} GOARCH={{base .ITEM}}
          go build -trimpath -ldflags='-s -w' -o dist/holdfast-{{dir .ITEM}}-{{base .ITEM}} ./cmd/holdfast

  bench:
    desc: Measure durable turns per second against the same commits in PostgreSQL
    cmd: go run ./test/bench {{.CLI_ARGS}}
