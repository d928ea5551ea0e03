# Apart from the root's template, so that generating Go needs no Node. Run from the repository's root.
version: v2
clean: true
inputs:
  - directory: .
    paths: [proto/holdfast/v1]
    exclude_paths: [proto/holdfast/v1/operator.proto]
plugins:
  - local: gateway-edge/web/app/node_modules/.bin/protoc-gen-es
    out: gateway-edge/web/app/src/gen
    opt: target=ts
