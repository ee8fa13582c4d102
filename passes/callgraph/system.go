package callgraph

import "slices"

// hideSystem leaves out the functions of system headers. A way through them to one that
// stays, as through std::sort to a comparison, becomes one call.
func (g *graph) hideSystem() {
	leadsOut := g.systemCallers()
	exits := map[*function][]*call{}
	g.functions = slices.DeleteFunc(g.functions, func(f *function) bool { return f.System })
	for _, f := range g.functions {
		var calls, bridges []*call
		for _, c := range f.calls {
			if entry := c.Callee.function; !entry.System {
				calls = append(calls, c)
			} else if leadsOut[entry] {
				if exits[entry] == nil {
					exits[entry] = findExits(entry, leadsOut)
				}
				for _, exit := range exits[entry] {
					bridges = c.appendBridge(bridges, exit)
				}
			}
		}
		f.calls = append(calls, bridges...)
		f.tidyCalls()
	}
}

// systemCallers returns the system functions from which another kind can be reached.
func (g *graph) systemCallers() map[*function]bool {
	callers := map[*function][]*function{}
	var queue []*function
	for _, f := range g.functions {
		if !f.System {
			queue = append(queue, f)
			continue
		}
		for _, c := range f.calls {
			callers[c.Callee.function] = append(callers[c.Callee.function], f)
		}
	}
	found := map[*function]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, caller := range callers[queue[0]] {
			if !found[caller] {
				found[caller], queue = true, append(queue, caller)
			}
		}
	}
	return found
}

// findExits returns the calls by which the ways from a system function leave them.
func findExits(entry *function, leadsOut map[*function]bool) (exits []*call) {
	seen := map[*function]bool{entry: true}
	for queue := []*function{entry}; len(queue) > 0; queue = queue[1:] {
		for _, c := range queue[0].calls {
			if next := c.Callee.function; !next.System {
				exits = append(exits, c)
			} else if leadsOut[next] && !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return exits
}

// appendBridge adds the call that stands for c and all up to exit, unless no image makes both.
func (c *call) appendBridge(bridges []*call, exit *call) []*call {
	bridge := *c
	bridge.Callee, bridge.Via = exit.Callee, c.Callee.Name
	bridge.Ambiguous, bridge.inCycle = c.Ambiguous || exit.Ambiguous, c.inCycle && exit.inCycle
	if exit.images != nil {
		if bridge.images == nil {
			bridge.images = c.Caller.images()
		}
		bridge.images = slices.DeleteFunc(slices.Clone(bridge.images), func(in image) bool {
			return has(exit.Caller.images(), in) && !has(exit.images, in)
		})
		if len(bridge.images) == 0 {
			return bridges
		}
	}
	return append(bridges, &bridge)
}
