# On Debian this needs python3-grpcio and python3-grpc-tools.
GIMBAL ?= gimbal
PROTO ?= ../../proto
PROTOS := $(PROTO)/gimbal/v1/ir.proto $(PROTO)/gimbal/v1/pass.proto
PROTOC := /usr/bin/python3 -m grpc_tools.protoc -I '$(PROTO)'

.PHONY: run stubs types clean

run: stubs
	'$(GIMBAL)' run --pass ./server.py -- $(CC) -O2 -fchecking example.c -o example
	./example

stubs: gimbal/v1/pass_pb2_grpc.py

gimbal/v1/pass_pb2_grpc.py: $(PROTOS)
	$(PROTOC) --python_out=. --grpc_python_out=. $^

# Only mypy reads these, and they need mypy-protobuf.
types: stubs
	$(PROTOC) --mypy_out=quiet:. $(PROTOS)

clean:
	rm -rf example gimbal __pycache__
