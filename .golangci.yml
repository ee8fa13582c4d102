version: "2"
linters:
  default: standard
  enable:
    - depguard
  settings:
    depguard:
      # Imports point down the layers that CONTRIBUTING.md lists. Each rule denies one layer
      # to every file outside that layer and the ones above it, so a new folder starts at the bottom.
      rules:
        layer-2:
          files: [$all, "!$test", "!${base-path}/{internal/cache,internal/fault,internal/link,internal/outfile,internal/proc,internal/trace,internal/wildcard,supervisor,gcc,transport,internal/plan,internal/config,internal/report,internal/account,internal/capture,internal/engine,internal/pin,messages,actors,app,bench,cmd,e2e,internal/testenv}/**"]
          deny:
            - pkg: github.com/gimbal-gcc/gimbal/internal/cache
            - pkg: github.com/gimbal-gcc/gimbal/internal/fault
            - pkg: github.com/gimbal-gcc/gimbal/internal/link
            - pkg: github.com/gimbal-gcc/gimbal/internal/outfile
            - pkg: github.com/gimbal-gcc/gimbal/internal/proc
            - pkg: github.com/gimbal-gcc/gimbal/internal/trace
            - pkg: github.com/gimbal-gcc/gimbal/internal/wildcard
            - pkg: github.com/gimbal-gcc/gimbal/supervisor
        layer-3:
          files: [$all, "!$test", "!${base-path}/{gcc,transport,internal/plan,internal/config,internal/report,internal/account,internal/capture,internal/engine,internal/pin,messages,actors,app,bench,cmd,e2e,internal/testenv}/**"]
          deny:
            - pkg: github.com/gimbal-gcc/gimbal/gcc
            - pkg: github.com/gimbal-gcc/gimbal/transport
            - pkg: github.com/gimbal-gcc/gimbal/internal/plan
        layer-4:
          files: [$all, "!$test", "!${base-path}/{internal/config,internal/report,internal/account,internal/capture,internal/engine,internal/pin,messages,actors,app,bench,cmd,e2e,internal/testenv}/**"]
          deny:
            - pkg: github.com/gimbal-gcc/gimbal/internal/config
            - pkg: github.com/gimbal-gcc/gimbal/internal/report
        layer-5:
          files: [$all, "!$test", "!${base-path}/{internal/account,internal/capture,internal/engine,internal/pin,messages,actors,app,bench,cmd,e2e,internal/testenv}/**"]
          deny:
            - pkg: github.com/gimbal-gcc/gimbal/internal/account
            - pkg: github.com/gimbal-gcc/gimbal/internal/capture
            - pkg: github.com/gimbal-gcc/gimbal/internal/engine
        layer-6:
          files: [$all, "!$test", "!${base-path}/{internal/pin,messages,actors,app,bench,cmd,e2e,internal/testenv}/**"]
          deny:
            - pkg: github.com/gimbal-gcc/gimbal/internal/pin
            - pkg: github.com/gimbal-gcc/gimbal/messages
        layer-7:
          files: [$all, "!$test", "!${base-path}/{actors,app,bench,cmd,e2e,internal/testenv}/**"]
          deny:
            - pkg: github.com/gimbal-gcc/gimbal/actors
        layer-8:
          files: [$all, "!$test", "!${base-path}/{app,bench,cmd,e2e,internal/testenv}/**"]
          deny:
            - pkg: github.com/gimbal-gcc/gimbal/app
        layer-9:
          files: [$all, "!$test", "!${base-path}/{bench,cmd,e2e,internal/testenv}/**"]
          deny:
            - pkg: github.com/gimbal-gcc/gimbal/bench
        supervisor:
          files: ["${base-path}/supervisor/**", "!$test"]
          deny:
            - pkg: github.com/gimbal-gcc/gimbal
              desc: the supervisor knows nothing of what it supervises
        sdk:
          files: ["${base-path}/{internal/sdk,ir,pass,passes}/**", "!$test"]
          deny:
            - pkg: github.com/asynkron/protoactor-go
              desc: it would slow the start of every pass server
            - pkg: go.uber.org/fx
              desc: it would slow the start of every pass server
  exclusions:
    rules:
      # These exports are deprecated only for the authors of passes.
      - linters: [staticcheck]
        text: "is deprecated: This is for gimbal's own drivers\\."
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
