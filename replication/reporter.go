package replication

import (
	"bytes"
	"errors"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/internal/guard"
)

// A reporter makes sure that a fault or a warning is seen: by the game's hooks,
// in its log or, if it has neither, on standard error.
type reporter struct {
	logger zerolog.Logger
	// A bug or a peer can cause these in every frame, so they are rate-limited,
	// each by itself, so that a stranger's noise hides no fault.
	faultLog, warningLog zerolog.Logger
	isDefault            bool // the game gave no logger

	hooks   []func(error)
	inHooks bool
	faults  uint64

	holding bool
	held    []error
}

func newReporter(logger zerolog.Logger) reporter {
	r := reporter{logger: logger, isDefault: reflect.ValueOf(logger).IsZero()}
	if r.isDefault {
		r.logger = standardError()
	}
	limited := func() zerolog.Logger {
		return r.logger.Sample(&zerolog.BurstSampler{Burst: 20, Period: 10 * time.Second})
	}
	r.faultLog, r.warningLog = limited(), limited()
	return r
}

const stackKey = "stack"

func standardError() zerolog.Logger {
	console := zerolog.ConsoleWriter{
		Out: os.Stderr, NoColor: true, TimeFormat: time.DateTime, FieldsExclude: []string{stackKey},
		FormatExtra: func(event map[string]any, line *bytes.Buffer) error {
			if stack, ok := event[stackKey].(string); ok {
				line.WriteString("\n" + stack)
			}
			return nil
		},
	}
	return zerolog.New(console).Level(zerolog.WarnLevel).With().Timestamp().Logger()
}

// leftToHooks reports whether the game has asked for faults by OnFault alone.
func (r *reporter) leftToHooks() bool { return r.isDefault && len(r.hooks) > 0 }

func (r *reporter) info() *zerolog.Event { return r.logger.Info() }

// warn starts a line about something that a peer did wrong.
func (r *reporter) warn() *zerolog.Event {
	if r.leftToHooks() {
		return nil // zerolog's disabled event
	}
	return r.warningLog.Warn()
}

// fault passes an error on, if there is one.
func (r *reporter) fault(err error) {
	if err == nil {
		return
	}
	if r.holding {
		r.held = append(r.held, err)
		return
	}
	r.faults++
	if r.inHooks || !r.leftToHooks() {
		r.write(err)
	}
	if r.inHooks {
		return // a hook that faults would otherwise call itself for ever
	}
	r.inHooks = true
	defer func() { r.inHooks = false }()
	for _, hook := range r.hooks {
		r.run("OnFault", func() { hook(err) })
	}
}

func (r *reporter) write(err error) {
	event := r.faultLog.Error()
	if event == nil {
		return
	}
	text := err.Error()
	if p := (*guard.Panic)(nil); errors.As(err, &p) {
		text = strings.Replace(text, p.Error(), p.Summary(), 1)
		event = event.Bytes(stackKey, p.Stack)
	}
	event.Str(zerolog.ErrorFieldName, text).Msg("replication fault")
}

// run calls the game's code, and makes a fault of its panic.
func (r *reporter) run(what string, f func()) { r.fault(guard.Call(what, f)) }

// hold keeps the game's hooks from running while a row is half committed or an
// object half made. Its result is for release, so that holds can nest.
func (r *reporter) hold() (outermost bool) {
	outermost, r.holding = !r.holding, true
	return outermost
}

func (r *reporter) release(outermost bool) {
	if !outermost {
		return
	}
	held := r.held
	r.holding, r.held = false, nil
	for _, err := range held {
		r.fault(err)
	}
}
