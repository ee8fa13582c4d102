# On Debian this needs python3-grpcio and python3-grpc-tools.
GIMBAL ?= gimbal
PROTO ?= ../../proto
PROTOS := $(PROTO)/gimbal/v1/ir.proto $(PROTO)/gimbal/v1/pass.proto
PROTOC := /usr/bin/python3 -m grpc_tools.protoc -I '$(PROTO)'

.PHONY: run stubs lint clean

run: stubs
	'$(GIMBAL)' run --pass ./server.py -- $(CC) -O2 -fchecking example.c -o example
	./example

stubs: gimbal/v1/pass_pb2_grpc.py

gimbal/v1/pass_pb2_grpc.py: $(PROTOS)
	$(PROTOC) --python_out=. --grpc_python_out=. $^

# This needs mypy-protobuf, types-protobuf, mypy and ruff too.
lint: stubs
	$(PROTOC) --mypy_out=quiet:. $(PROTOS)
	mkdir -p gimbal/namespaces/google
	'$(LINTERS)ruff' check --no-cache
	'$(LINTERS)ruff' format --no-cache --diff
	'$(LINTERS)mypy' --cache-dir /dev/null

clean:
	rm -rf example gimbal __pycache__
