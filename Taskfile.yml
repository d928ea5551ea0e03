version: "3"

set: [errexit, pipefail]

vars:
  APP: gateway-edge/web/app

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
      - task: test:app
      - task: test:outside

  # Side by side, since both mostly wait.
  test:outside:
    internal: true
    deps: [test:browser, test:openclaw]

  test:openclaw:
    desc: Check the OpenClaw plugin, and run it in a real Gateway
    cmd: test/openclaw/run {{.CLI_ARGS}}

  plugin:
    desc: Pack the OpenClaw plugin into the file that the binary embeds
    cmd: test/openclaw/run pack

  test:
    desc: Run every Go test
    cmd: go test {{.CLI_ARGS}} ./...

  test:race:
    desc: Run every Go test under the race detector
    # SQLite's translated C would take most of the time. Leave out no package that uses sync.Map: the
    # linker may take its copy of that generic code for the whole program, and all its locking then goes unseen.
    cmd: go test -race -gcflags='modernc.org/libc=-d=checkptr=0' -gcflags='modernc.org/sqlite/lib=-race=false -d=checkptr=0' {{.CLI_ARGS}} ./...
    env: {GORACE: atexit_sleep_ms=0}

  test:app:
    desc: Run the web app's unit tests
    deps: [{task: packages, vars: {IN: "{{.APP}}"}}]
    dir: "{{.APP}}"
    cmd: npm test -- {{.CLI_ARGS}}

  test:browser:
    desc: Drive the web app in Chromium against the real binary
    deps: [{task: packages, vars: {IN: test/browser}}]
    dir: test/browser
    cmd: npx playwright test --project=tests {{.CLI_ARGS}}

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
    desc: Lint the Go, protobuf and TypeScript, and check their format and types
    deps: [{task: packages, vars: {IN: "{{.APP}}"}}]
    cmds:
      - .ci/install-tools golangci-lint buf
      - .tools/golangci-lint run {{.CLI_ARGS}}
      - .tools/buf lint
      - .tools/buf format --diff --exit-code
      - npm run --prefix {{.APP}} lint
      - cd test/browser && ../../{{.APP}}/node_modules/.bin/biome check --error-on-warnings

  generate:
    desc: Format the protobuf schemas, generate their Go and TypeScript, and build the web app
    deps: [{task: packages, vars: {IN: "{{.APP}}"}}]
    cmds:
      - .ci/install-tools buf protoc-gen-go protoc-gen-connect-go
      - .tools/buf format --write
      - find proto \( -name '*.pb.go' -o -name '*.connect.go' \) -delete
      - PATH="$PWD/.tools:$PATH" buf generate
      - .tools/buf generate --template {{.APP}}/buf.gen.yaml
      - task: app

  app:
    desc: Build the web app into the bundle that the binary embeds
    deps: [{task: packages, vars: {IN: "{{.APP}}"}}]
    dir: "{{.APP}}"
    cmd: npm run build

  packages:
    internal: true
    label: packages in {{.IN}}
    run: when_changed
    dir: "{{.IN}}"
    status: [cmp -s package-lock.json node_modules/.installed]
    cmds:
      - npm ci --ignore-scripts
      - cp package-lock.json node_modules/.installed

  fresh:
    desc: Check that generated code, the bundle and go.mod are up to date, and change none of them
    deps: [{task: packages, vars: {IN: "{{.APP}}"}}]
    cmds:
      - .ci/install-tools buf protoc-gen-go protoc-gen-connect-go
      - |
        generated=$(mktemp -d)
        trap 'rm -rf "$generated"' EXIT
        PATH="$PWD/.tools:$PATH" buf generate --output "$generated"
        diff -ru --exclude '*.proto' proto "$generated/proto" || { echo 'Generated code is stale: run "task generate".'; exit 1; }
        .tools/buf generate --template {{.APP}}/buf.gen.yaml --output "$generated"
        diff -ru {{.APP}}/src/gen "$generated/{{.APP}}/src/gen" || { echo 'The generated client is stale: run "task generate".'; exit 1; }
        npm run --prefix {{.APP}} build -- --outDir "$generated/bundle" --logLevel warn
        diff -rq gateway-edge/web/bundle "$generated/bundle" || { echo 'The bundle is stale: run "task app".'; exit 1; }
      - go mod tidy -diff
      - |
        if grep -l '"resolved"' {{.APP}}/package-lock.json test/browser/package-lock.json; then
          echo 'A lock file names a registry.'; exit 1
        fi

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

  bench:app:
    desc: Measure the web app on channels of 100 and 100,000 messages
    deps: [{task: packages, vars: {IN: test/browser}}]
    dir: test/browser
    cmd: npx playwright test --project=bench

  screenshots:
    desc: Picture every screen, wide and narrow, light and dark, into test/browser/results
    deps: [{task: packages, vars: {IN: test/browser}}]
    dir: test/browser
    cmd: npx playwright test --project=screenshots {{.CLI_ARGS}}
