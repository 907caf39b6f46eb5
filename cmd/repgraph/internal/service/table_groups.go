package service

import (
	"cmp"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
)

func (t *transaction) addGroups(names []string) table {
	return table{"add_groups", len(names), func(i int) fault {
		if !t.groups[names[i]] {
			t.newGroups[names[i]] = true
			if len(t.groups)+len(t.newGroups) > maxGroups {
				return refuse(overLimit, "a world can have %d groups; remove some in an earlier batch", maxGroups)
			}
		}
		return checkName("group", names[i])
	}, func(i int) error {
		t.groups[names[i]] = true
		return t.graph.AddGroup(names[i])
	}}
}

func (t *transaction) removeGroups(names []string) table {
	checkOnce := once[string]("group")
	return table{"remove_groups", len(names), func(i int) fault {
		return cmp.Or(t.checkGroup(names[i]), checkOnce(names[i]))
	}, func(i int) error {
		delete(t.groups, names[i])
		return t.graph.RemoveGroup(names[i])
	}}
}

func (t *transaction) checkGroup(name string) fault {
	if t.groups[name] || t.newGroups[name] {
		return nil
	}
	return refuse(unknown, "there is no group %.256q; list it in add_groups, or in the policy", name)
}

func (t *transaction) groupConnections(r *pb.Memberships) table {
	return table{"group_connections", len(r.GetId()),
		func(i int) fault { return cmp.Or(t.checkConn(r.Id[i]), t.checkGroup(r.Group[i])) },
		func(i int) error { return t.graph.SetMember(t.conn(r.Id[i]), r.Group[i], r.On[i]) },
	}
}

func (t *transaction) groupsOfActors(name string, r *pb.Memberships, set func(graph.Actor, string, bool) error) table {
	return table{name, len(r.GetId()),
		func(i int) fault { return cmp.Or(t.checkActor(r.Id[i]), t.checkGroup(r.Group[i])) },
		func(i int) error { return set(t.actors[r.Id[i]], r.Group[i], r.On[i]) },
	}
}
