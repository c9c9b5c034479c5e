package template

// AwaitedByCommands returns the refs of the nodes that any command among them waits for, however indirectly.
// A node waits for its children, and for its own and its ancestors' dependencies.
func AwaitedByCommands(nodes []Node) map[string]bool {
	byRef, children := map[string]Node{}, map[string][]string{}
	var waiting []string
	for _, node := range nodes {
		byRef[node.Ref], children[node.Parent.Value] = node, append(children[node.Parent.Value], node.Ref)
		if node.Command.Has() {
			waiting = append(waiting, node.Ref)
		}
	}
	awaited := map[string]bool{}
	await := func(refs []string) {
		for _, ref := range refs {
			if !awaited[ref] {
				awaited[ref], waiting = true, append(waiting, ref)
			}
		}
	}
	for i := 0; i < len(waiting); i++ {
		await(children[waiting[i]])
		for ref := waiting[i]; ref != ""; ref = byRef[ref].Parent.Value {
			await(byRef[ref].DependsOn.Value)
		}
	}
	return awaited
}
