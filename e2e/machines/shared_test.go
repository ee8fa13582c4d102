package machines

import (
	"maps"
	"net"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestSharedServersGiveTheLocalBuild(t *testing.T) {
	p := newProject(t)
	for _, seenFile := range []string{"one", "two"} {
		on := p.add()
		p.listen(on, "SEEN_FILE="+seenFile+" SERVER listen :7000"+asServer)
		p.listen(on, "gimbal listen :7001 lower-switch specialize callgraph forbid-calls"+asServer)
	}
	const builtins = " --pass @lower-switch --pass @specialize --pass @callgraph --pass @forbid-calls,names=system --report report.json "
	want := p.local("--pass SERVER" + strings.ReplaceAll(builtins, "@", ""))
	results := p.Take("[cr]*.*")
	if len(results) < 2 {
		t.Fatalf("the report or the call graph is missing: %v", results)
	}

	p.Write("settings/gimbal.toml", "tls-ca = '../ours.pem'\ntls-cert = '../ours-client.pem'\ntls-key = '../ours-client.key'\n")
	run := "gimbal run --config settings/gimbal.toml --pass grpc://" + pool + ":7000" + strings.ReplaceAll(builtins, "@", "grpc://192.0.2.2:7001+192.0.2.3:7001/")
	p.do(run+"-- make -j2").OK().Says("u0.c:3:", "u5.c:3:")
	p.made(want)
	if got := p.Take("[cr]*.*"); !maps.Equal(got, results) {
		t.Errorf("the results are\n%v\nnot\n%v", got, results)
	}
	if one, two := p.seenBy("one"), p.seenBy("two"); one == 0 || two == 0 || one+two != 2*units {
		t.Errorf("the servers saw %d and %d functions", one, two)
	}

	p.do(run + "--fault disconnect,rate=0.1 --fault garbage,rate=0.1 --fault bad-patch,rate=0.1 --fault duplicate,rate=0.1 " +
		"--fault panic,actor=server,rate=0.1 --seed 1 --retries 9 -- make -j2").OK()
	p.made(want)
	if sums := p.Report(); sums.Faults < 10 || sums.Restarts != 0 {
		t.Errorf("%d faults, and %d restarts", sums.Faults, sums.Restarts)
	}
}

func TestABuildOutlivesASharedServer(t *testing.T) {
	t.Parallel()
	for name, disrupt := range map[string]func(*project, *machine, *daemon){
		"killed":  func(_ *project, _ *machine, d *daemon) { d.signal(syscall.SIGKILL) },
		"cut off": func(_ *project, m *machine, _ *daemon) { m.cutOff() },
		"frozen":  func(_ *project, _ *machine, d *daemon) { d.signal(syscall.SIGSTOP) },
		"drained": func(p *project, _ *machine, d *daemon) {
			d.signal(syscall.SIGTERM)
			d.await("draining")
			p.Write("release", "")
			d.succeeds()
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			want := p.local("--pass SERVER")
			on := p.add()
			victim, _ := p.listen(on, "HOLD=1 SEEN_FILE=one SERVER listen :7000"+asServer)
			p.listen(p.add(), "SEEN_FILE=two SERVER listen :7000"+asServer)
			build := p.start(p.words("gimbal run --quiet --retries 0 --pass grpc://" + pool + ":7000" + asClient + "-- make -j2")...)
			p.awaitHold()
			disrupt(p, on, victim)
			if said := build.succeeds(); said != "" {
				t.Error(said)
			}
			p.made(want)
			if again := p.seenBy("one") + p.seenBy("two") - 2*units; (again > 0) == (name == "drained") {
				t.Errorf("%d functions were sent again", again)
			}
		})
	}
}

func TestOnlyTrustedPeersConnect(t *testing.T) {
	p := newProject(t)
	p.certify("theirs")
	on := p.add()
	p.listen(on, "SERVER listen :7000"+asServer)
	const ask = "gimbal passes grpc://192.0.2.2:7000 "
	p.do("SERVER anonymous 192.0.2.2:7000").Says("code = Unavailable")
	p.do(ask + "--tls-ca ours.pem --tls-cert theirs-client.pem --tls-key theirs-client.key").Fails().Says("no server of")
	p.do(ask + "--tls-ca theirs.pem --tls-cert ours-client.pem --tls-key ours-client.key").Fails().Says("unknown authority")
	p.do(ask + "--plaintext").Fails().Says("no server of")
	if out := p.do(ask + asClient).OK().Stdout; !strings.HasPrefix(out, "subtract") {
		t.Error(out)
	}

	for _, command := range []string{"SERVER listen :7001", "gimbal listen 192.0.2.1:7001 stats", "gimbal passes grpc://localhost:7001+192.0.2.2:7001"} {
		p.do(command).Fails().Says("beyond loopback", "--plaintext")
	}
	p.listen(on, "SERVER listen --plaintext :7001")
	p.do("gimbal passes grpc://192.0.2.2:7001 --plaintext").OK()

	for command, says := range map[string]string{
		ask + "--tls-ca ours.pem":                                  "needs all of",
		ask + asClient + "--plaintext":                             "cannot go with",
		ask + asClient + "--tls-ca Makefile":                       "no certificate",
		ask + asClient + "--tls-key ours.key":                      "does not match",
		"gimbal passes grpc://192.0.2.2":                           "not HOST:PORT",
		"gimbal passes grpc://192.0.2.2:7001/subtrct --plaintext":  "subtract",
		"gimbal run --pass grpc://localhost:1 --fault crash -- id": "has not started",
		"SERVER listen": "usage",
	} {
		if result := p.do(command).Says(says); result.Status != 2 {
			t.Errorf("%s: status %d", command, result.Status)
		}
	}
}

func TestServersWithOtherCodeDoNotMix(t *testing.T) {
	p := newProject(t)
	p.Run("sh", "-ec", `cp "$0" other; echo >>other`, p.server).OK()
	_, one := p.listen(p.machine, "SERVER listen localhost:0")
	_, same := p.listen(p.machine, "SERVER listen localhost:0")
	_, other := p.listen(p.machine, "./other listen localhost:0")
	p.do("gimbal run --pass grpc://"+one+"+"+other+" -- make").Fails().Says("do not all run the same code", one, other)

	cacheKey := func(address string) string {
		return p.do("gimbal run --pass grpc://" + address + " -- printenv COMPILER_PATH").OK().Stdout
	}
	if key := cacheKey(one); key != cacheKey(same) || key == cacheKey(other) {
		t.Error("what ccache hashes must follow the servers' code, and not their address")
	}
}

func TestAPassThatFailsInSharedServers(t *testing.T) {
	p := newProject(t)
	var addresses []string
	for range 3 {
		_, address := p.listen(p.machine, "SERVER listen localhost:0")
		addresses = append(addresses, address)
	}
	for _, name := range []string{"hangs", "exits", "works"} {
		p.Write(name+".c", "int "+name+"(int a, int b) { return a + b; }\n")
	}
	run := "gimbal run --retries 0 --report report.json --pass grpc://" + strings.Join(addresses, "+")
	cc := " -- " + testenv.GCC(t).CC + " -c "
	p.do(run+" --timeout 200ms --on-failure skip"+cc+"hangs.c").OK().Says("warning", "timed out after 200ms")
	if skipped := p.Report().Passes[0].Skipped; skipped != 1 {
		t.Errorf("%d functions were skipped", skipped)
	}
	p.do(run + cc + "exits.c").Fails().Says("failed on function 'exits'")
	p.do(run + cc + "works.c").OK().Quiet() // it has cost only two servers
	p.do(run+" --timeout 1s"+cc+"exits.c works.c").Fails().Says("failed on function 'works'", "is healthy")
}

func TestUnhealthyServersGetNothing(t *testing.T) {
	t.Parallel()
	dir := testenv.NewDir(t, nil)
	server, err := host.NewServer([]host.Pass{subtract().Host()}, nil) // it names no code
	if err != nil {
		t.Fatal(err)
	}
	checks := health.NewServer()
	grpc_health_v1.RegisterHealthServer(server, checks)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	for status, says := range map[grpc_health_v1.HealthCheckResponse_ServingStatus]string{
		grpc_health_v1.HealthCheckResponse_NOT_SERVING: "NOT_SERVING",
		grpc_health_v1.HealthCheckResponse_SERVING:     "does not name its code",
	} {
		checks.SetServingStatus("gimbal.v1.PassService", status)
		dir.Gimbal("passes", "grpc://"+listener.Addr().String()).Fails().Says(says)
	}
}
