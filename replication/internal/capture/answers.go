package capture

import (
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
)

// A filter asks the same question ten times a second. A capture has an answer when it is new, when it
// changes, and again after a second. So one that is two seconds old is no longer being asked, and in
// playing that counts as none.

// A standingAnswer is the last that a capture has to a question.
type standingAnswer struct {
	frame   uint64
	allowed bool
}

// answerBook has the standing answers, at either end.
type answerBook struct {
	standing      map[Question]standingAnswer
	frame, second uint64
}

func (b *answerBook) begin(frame uint64, tickRate int) {
	b.frame, b.second = frame, uint64(tickRate)
	if b.standing == nil {
		b.standing = map[Question]standingAnswer{}
	}
	if frame%(4*b.second) == 0 {
		maps.DeleteFunc(b.standing, func(q Question, _ standingAnswer) bool {
			_, stands := b.within(2, q)
			return !stands
		})
	}
}

// within returns the answer to a question, if the capture has one from the last few seconds.
func (b *answerBook) within(seconds uint64, q Question) (allowed, ok bool) {
	a, ok := b.standing[q]
	return a.allowed, ok && b.frame-a.frame <= seconds*b.second
}

// An answerLog writes answers down.
type answerLog struct {
	answerBook
	predicates []string
}

func (l *answerLog) note(f *Frame, predicate string, player Player, actor layout.ID, allowed bool) {
	number := slices.Index(l.predicates, predicate)
	if number < 0 {
		number, l.predicates, f.Predicates = len(l.predicates), append(l.predicates, predicate), append(f.Predicates, predicate)
	}
	q := Question{uint32(number), player, actor}
	if was, stands := l.within(1, q); !stands || was != allowed {
		l.standing[q], f.Answers = standingAnswer{l.frame, allowed}, append(f.Answers, Answer{q, allowed})
	}
}

// An Oracle answers from a capture. Its zero value is ready.
type Oracle struct {
	answerBook
	numbers map[string]uint32
	named   uint32
	// Asked counts the questions to each predicate, and Guessed those that the capture has no answer to.
	Asked, Guessed map[string]int
}

// Take comes before the step of each frame.
func (o *Oracle) Take(f *Frame, frame uint64, tickRate int) {
	if o.numbers == nil {
		o.numbers, o.Asked, o.Guessed = map[string]uint32{}, map[string]int{}, map[string]int{}
	}
	o.begin(frame, tickRate)
	for _, name := range f.Predicates {
		o.numbers[name] = o.named
		o.named++
	}
	for _, a := range f.Answers {
		o.standing[a.Question] = standingAnswer{frame, a.Allowed}
	}
}

// Ask guesses yes where it has no answer, so that a policy never looks cheaper than it is.
func (o *Oracle) Ask(predicate string, player Player, actor layout.ID) bool {
	o.Asked[predicate]++
	if number, known := o.numbers[predicate]; known {
		if allowed, stands := o.within(2, Question{number, player, actor}); stands {
			return allowed
		}
	}
	o.Guessed[predicate]++
	return true
}

// Knows reports whether the match has asked a predicate anything so far.
func (o *Oracle) Knows(predicate string) bool {
	_, known := o.numbers[predicate]
	return known
}
