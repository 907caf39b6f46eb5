package graph

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An Account is an [Explanation] in words. Each part is whole sentences, or empty.
type Account struct {
	_ struct{}

	Verdict string // whether the actor is relevant
	Cause   string
	Remedy  string // what would make it relevant
	Outlook string // what the client gets next
}

func (a Account) String() string { return joinSentences(a.Verdict, a.Cause, a.Remedy, a.Outlook) }

func joinSentences(sentences ...string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// String gives the explanation in a few sentences.
func (e Explanation) String() string { return e.Account(Actor.String, Conn.String).String() }

// Describe is [Explanation.String] with the game's own names for the connection
// and the actors.
func (e Explanation) Describe(conn string, name func(Actor) string) string {
	return e.Account(name, func(c Conn) string {
		if c == e.Conn {
			return conn
		}
		return "another connection"
	}).String()
}

// Account puts the explanation in words, with the game's own names for actors and connections.
func (e Explanation) Account(actor func(Actor) string, conn func(Conn) string) Account {
	t := teller{&e, actor, conn, "it"}
	account := Account{Outlook: e.outlook()}
	if e.Relevant {
		account.Verdict = fmt.Sprintf("%v (%s) is relevant to %v.", actor(e.Actor), e.Class, conn(e.Conn))
		account.Cause = sentence(t.whyRelevant())
		return account
	}
	account.Verdict = fmt.Sprintf("%v (%s) is not relevant to %v.", actor(e.Actor), e.Class, conn(e.Conn))
	why, remedy := t.whyNot(e.Cause)
	account.Cause, account.Remedy = joinSentences(sentence(why), t.carrierNote()), sentence(remedy)
	if rest := t.furtherObstacles(); len(rest) > 0 {
		account.Remedy += " That alone is not enough, as " + strings.Join(rest, "; and ") + "."
	}
	return account
}

// sentence makes one of a clause that begins with a word of ours.
func sentence(clause string) string {
	if clause == "" {
		return ""
	}
	return strings.ToUpper(clause[:1]) + clause[1:] + "."
}

// A teller words an explanation's causes as clauses.
type teller struct {
	*Explanation
	actor func(Actor) string
	conn  func(Conn) string
	it    string // what the actor is called
}

func (t teller) aboutCarrier() teller {
	return teller{t.ofCarrier, t.actor, t.conn, t.actor(t.Carrier)}
}

func (t teller) whyRelevant() string {
	switch c := t.Cause; c.Kind {
	case CauseSeesAll:
		return "the connection sees every actor"
	case CausePawn:
		return "the connection's pawn rides on it"
	case CauseCarrier:
		return fmt.Sprintf("it rides on %v, which is relevant", t.actor(c.Actor))
	case CauseParent:
		return fmt.Sprintf("it depends on %v, which is relevant", t.actor(c.Actor))
	case CauseOwner:
		return "the connection owns it"
	case CauseGroup:
		return fmt.Sprintf("it is in %s, and so is the connection", listed("group", c.Names, "and"))
	case CauseVolume:
		return fmt.Sprintf("it is in %s, where the connection has a viewer", listed("volume", c.Names, "or"))
	case CauseDistance:
		return t.whyInRange()
	case CauseNode:
		return fmt.Sprintf("node %q gives it to the connection, with no distance test", c.Node)
	}
	return "it was so in the last step, which is older than a change that may end that"
}

func (t teller) whyInRange() string {
	s := t.Settings
	switch {
	case math.IsInf(s.CullDistance, 1):
		return fmt.Sprintf("it has no cull distance, so node %q gives it to every viewer", t.Cause.Node)
	case t.Distance > s.CullDistance:
		return fmt.Sprintf("it is %s away, beyond its cull distance of %g but held by its hysteresis of %g", rounded(t.Distance), s.CullDistance, s.Hysteresis)
	}
	return fmt.Sprintf("it is %s away, within its cull distance of %g", rounded(t.Distance), s.CullDistance)
}

// whyNot returns how a cause keeps the actor away, and what would end that.
func (t teller) whyNot(c Cause) (why, remedy string) {
	switch it := t.it; c.Kind {
	case CauseVeto:
		return t.whyVetoed(c)
	case CauseCarrier:
		why, remedy = t.aboutCarrier().whyNot(t.ofCarrier.Cause)
		return fmt.Sprintf("%s rides on %v, and %s", it, t.actor(c.Actor), why), remedy
	case CauseParent:
		return fmt.Sprintf("%s depends on %v, which is not relevant", it, t.actor(c.Actor)), fmt.Sprintf("make %v relevant", t.actor(c.Actor))
	case CauseDistance:
		remedy = fmt.Sprintf("bring a viewer within %g of %s, or raise its cull_distance to %.0f", t.Settings.CullDistance, it, math.Ceil(t.Distance))
		if c.filters {
			remedy += fmt.Sprintf("; the filter of node %q is then asked", c.Node)
		}
		return fmt.Sprintf("%s is %s away, beyond its cull distance of %g", it, rounded(t.Distance), t.Settings.CullDistance), remedy
	case CauseNoViewer:
		return fmt.Sprintf("the connection has no viewer, without which node %q gives it nothing", c.Node), "give the connection a pawn, or call SetViewers"
	case CauseFilter:
		return fmt.Sprintf("node %q filters %s out", c.Node, it), "have the filter's predicate allow " + it
	case CauseVolume, CauseGroup:
		return t.whyApart(c)
	case CauseOwner:
		return fmt.Sprintf("%s goes only to its owner, %s", it, t.owner()), fmt.Sprintf("give %s to the connection with SetOwner, or route class %q to a node that others get", it, t.Class)
	case CauseNode:
		return fmt.Sprintf("node %q does not give %s to the connection", c.Node, it), "have that node's Gather name a list with " + it
	case CauseNoRoute:
		return fmt.Sprintf("class %q has no route, and %s has no owner", t.Class, it), fmt.Sprintf("give the class a route, or %s an owner", it)
	case CauseTornOff:
		return it + " is torn off, and is never sent again", ""
	case CauseUnmirrored:
		return "this gateway no longer mirrors " + it + ", as none of its players could get that", "ask the game server, which knows where it is now"
	case CauseReserved:
		return "the connection is kept for a client that has yet to join", "have the client join"
	}
	return "nothing keeps " + t.it + " away, but the graph has yet to act on that", "wait for the connection's next turn"
}

func (t teller) owner() string {
	if t.Owner == (Conn{}) {
		return "and has none now"
	}
	return "which is " + t.conn(t.Owner)
}

func (t teller) whyApart(c Cause) (why, remedy string) {
	switch it := t.it; {
	case c.Kind == CauseGroup && len(c.Names) == 0:
		return fmt.Sprintf("%s is in no group of node %q", it, c.Node), fmt.Sprintf("put %s in one of the connection's groups, with SetInGroup", it)
	case c.Kind == CauseGroup:
		return fmt.Sprintf("%s goes to %s, and the connection is no member", it, listed("group", c.Names, "and")), "make it one, with SetMember"
	case len(c.Names) == 0:
		return fmt.Sprintf("%s is in no volume of node %q", it, c.Node), fmt.Sprintf("move or assign %s to a volume that has a viewer in it", it)
	}
	return fmt.Sprintf("%s is in %s, and the connection has no viewer there", t.it, listed("volume", c.Names, "and")), "bring a viewer inside"
}

func (t teller) whyVetoed(c Cause) (why, remedy string) {
	switch it := t.it; c.Veto {
	case VetoLevel:
		return fmt.Sprintf("%s is in %s, which the connection has not loaded", it, listed("level", c.Names, "")), "have the client load that level"
	case VetoScope:
		return fmt.Sprintf("%s is in scope %d, and the connection is in scope %d", it, c.scope, c.connsScope), "put both in one scope"
	case VetoHidden:
		return it + " is hidden from the connection", "lift that veto, with SetHidden"
	case VetoGroup:
		why = it + " is hidden from a group that the connection was in when the group was removed"
		if len(c.Names) > 0 {
			why = fmt.Sprintf("%s is hidden from %s, which the connection is in", it, listed("group", c.Names, "and"))
		}
		return why, "lift that veto, with SetHiddenFromGroup"
	}
	return fmt.Sprintf("%s is hidden from all but its owner, %s", t.it, t.owner()), "make the connection its owner, or lift that veto with SetOwnerOnly"
}

// carrierNote says why a rider is missing from a carrier that is there.
func (t teller) carrierNote() string {
	if t.Carrier == (Actor{}) || t.Cause.Node == "" {
		return ""
	}
	return fmt.Sprintf("It rides on %v, which does not bring it, since its route has a filter.", t.actor(t.Carrier))
}

// furtherObstacles returns what would remain if the remedy were followed.
func (t teller) furtherObstacles() (clauses []string) {
	if t.Cause.Kind == CauseCarrier {
		clauses = t.aboutCarrier().furtherObstacles()
	}
	for _, c := range t.Also {
		why, _ := t.whyNot(c)
		clauses = append(clauses, why)
	}
	return clauses
}

// listed gives a noun and a few of its names, such as `groups "red" and "blue"`.
func listed(noun string, names []string, conjunction string) string {
	const most = 4
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprint(len(names)-most, " more"))
	}
	if len(quoted) < 2 {
		return strings.TrimSpace(noun + " " + strings.Join(quoted, ""))
	}
	last := len(quoted) - 1
	return fmt.Sprintf("%ss %s %s %s", noun, strings.Join(quoted[:last], ", "), conjunction, quoted[last])
}

// rounded gives a distance to six digits, without an exponent.
func rounded(distance float64) string {
	if distance >= 1e5 {
		return fmt.Sprintf("%.0f", distance)
	}
	return fmt.Sprintf("%.6g", math.Round(distance*1000)/1000)
}

func (e Explanation) outlook() string {
	switch {
	case e.Remote && e.Relevant:
		return "Only its gateway knows whether the client has it yet."
	case e.Remote && e.Cause.Kind == CauseDistance && e.Distance <= e.Settings.CullDistance+e.Settings.Hysteresis:
		return fmt.Sprintf("If the client had it already, its gateway still holds it, by its hysteresis of %g.", e.Settings.Hysteresis)
	case e.lacksChannel:
		return "It waits for a free channel, as the connection has all that max_channels allows."
	case e.Status == StatusWaiting:
		return "It waits for the budget of bytes" + e.overdueFor()
	case e.Overdue > 0:
		return "Its update waits for the budget of bytes" + e.overdueFor()
	case e.Status == StatusOpen && e.NextDue == 0:
		return "Its changes wait for a flush or a limiter's turn."
	case e.Status == StatusOpen:
		return fmt.Sprintf("It is next due in frame %d.", e.NextDue)
	case e.Status == StatusClosing && e.ClosesAt == 0:
		return "Its channel stays open, without updates."
	case e.Status == StatusClosing:
		return fmt.Sprintf("It leaves in frame %d.", e.ClosesAt)
	case e.Status == StatusKept:
		return "The client keeps a stale copy."
	}
	return ""
}

func (e Explanation) overdueFor() string {
	if e.Overdue < 2 {
		return "."
	}
	return fmt.Sprintf(", and has for %d frames.", e.Overdue)
}
