version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - godox
    - gomoddirectives
    - gosec
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
    - zerologlint

  settings:
    # Import directions. The longest matching prefix decides; tests, cmd/ and test/ import anything.
    depguard:
      rules:
        proto-and-streams:
          list-mode: lax
          files: ["${config-path}/proto/**", "${config-path}/streams/**", "!$test"]
          allow:
            - github.com/holdfast-chat/holdfast/proto
            - github.com/holdfast-chat/holdfast/streams
          deny:
            - {pkg: github.com/holdfast-chat/holdfast, desc: streams imports only proto from this module}
        runtime:
          list-mode: lax
          files: ["${config-path}/actors/runtime/**", "!$test"]
          allow:
            - github.com/holdfast-chat/holdfast/actors/runtime
            - github.com/holdfast-chat/holdfast/proto
            - github.com/holdfast-chat/holdfast/streams
          deny:
            - {pkg: github.com/holdfast-chat/holdfast, desc: the runtime imports only streams and proto from this module}
        pure:
          list-mode: lax
          files: ["${config-path}/actors/**", "!${config-path}/actors/runtime/**", "!$test"]
          allow:
            - github.com/holdfast-chat/holdfast/actors
            - github.com/holdfast-chat/holdfast/proto
            - net/mail
            - net/netip
            - net/url
          deny:
            - {pkg: github.com/holdfast-chat/holdfast/actors/runtime, desc: rules do not know their host}
            - {pkg: github.com/holdfast-chat/holdfast/cmd, desc: &pure rules import only proto and other rules}
            - {pkg: github.com/holdfast-chat/holdfast/gateway-edge, desc: *pure}
            - {pkg: github.com/holdfast-chat/holdfast/projections, desc: *pure}
            - {pkg: github.com/holdfast-chat/holdfast/streams, desc: *pure}
            - {pkg: github.com/holdfast-chat/holdfast/test, desc: *pure}
            - {pkg: crypto/rand, desc: &random rules are given their random values in the command}
            - {pkg: math/rand, desc: *random}
            - {pkg: connectrpc.com, desc: &io rules do no I/O}
            - {pkg: database, desc: *io}
            - {pkg: github.com/asynkron, desc: *io}
            - {pkg: github.com/gorilla, desc: *io}
            - {pkg: github.com/nats-io, desc: *io}
            - {pkg: github.com/rs/zerolog, desc: *io}
            - {pkg: golang.org/x/sys, desc: *io}
            - {pkg: io/ioutil, desc: *io}
            - {pkg: log, desc: *io}
            - {pkg: modernc.org, desc: *io}
            - {pkg: net, desc: *io}
            - {pkg: os, desc: *io}
            - {pkg: syscall, desc: *io}
        projections:
          list-mode: lax
          files: ["${config-path}/projections/**", "!$test"]
          deny:
            - {pkg: github.com/holdfast-chat/holdfast/actors/runtime, desc: &read read models import only rules and streams and proto}
            - {pkg: github.com/holdfast-chat/holdfast/cmd, desc: *read}
            - {pkg: github.com/holdfast-chat/holdfast/gateway-edge, desc: *read}
            - {pkg: github.com/holdfast-chat/holdfast/test, desc: *read}
        gateway-edge:
          list-mode: lax
          files: ["${config-path}/gateway-edge/**", "!$test"]
          deny:
            - {pkg: github.com/holdfast-chat/holdfast/cmd, desc: commands wire the edge and not the reverse}
            - {pkg: github.com/holdfast-chat/holdfast/test, desc: the product does not import its tests}

    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback

    # Only for the pure packages: see the exclusions.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)|timestamppb\.Now)$
          msg: rules are told the time
        - pattern: ^(fmt\.(Print|Scan).*|print|println)$
          msg: rules do no I/O

    gocritic:
      disabled-checks: [ifElseChain]

    gosec:
      excludes:
        - G101 # Takes any constant with "token" in its name for a secret.
        - G104 # errcheck's job.
        - G115 # Flags every integer conversion.
        - G204 # Running the operator's own command is a feature,
        - G304 # and so is opening the operator's own files.

    govet:
      enable: [nilness, unusedwrite]

    nolintlint:
      require-explanation: true
      require-specific: true

    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: context-keys-type
        - name: dot-imports
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: var-naming
          arguments: [[], [], [{skipPackageNameChecks: true}]]

  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path-except: ^actors/}
      - {linters: [forbidigo], path: ^actors/runtime/|_test\.go$}
      # Tests use seeded randomness, weak secrets and bare servers on purpose.
      - {linters: [gosec], path: ^test/|_test\.go$}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/holdfast-chat/holdfast]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
