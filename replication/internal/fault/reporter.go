package fault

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

// A Reporter makes sure that a fault or a warning is seen: by the game's hooks,
// in its log or, if it has neither, on standard error.
type Reporter struct {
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

// NewReporter returns one that writes to a logger, which may be the zero value.
func NewReporter(logger zerolog.Logger) Reporter {
	r := Reporter{logger: logger, isDefault: reflect.ValueOf(logger).IsZero()}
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
func (r *Reporter) leftToHooks() bool { return r.isDefault && len(r.hooks) > 0 }

// OnFault adds a hook.
func (r *Reporter) OnFault(hook func(error)) { r.hooks = append(r.hooks, hook) }

// Count returns how many faults there have been.
func (r *Reporter) Count() uint64 { return r.faults }

// Logger returns the game's logger or the default one, with no limit on its rate.
func (r *Reporter) Logger() *zerolog.Logger { return &r.logger }

// Warn starts a line about something that a peer did wrong.
func (r *Reporter) Warn() *zerolog.Event {
	if r.leftToHooks() {
		return nil // zerolog's disabled event
	}
	return r.warningLog.Warn()
}

// Report passes an error on, if there is one.
func (r *Reporter) Report(err error) {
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
		r.Run("OnFault", func() { hook(err) })
	}
}

func (r *Reporter) write(err error) {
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

// Run calls the game's code, and makes a fault of its panic.
func (r *Reporter) Run(what string, f func()) { r.Report(guard.Call(what, f)) }

// Hold keeps the game's hooks from running while a row is half committed or an
// object half made. Its result is for Release, so that holds can nest.
func (r *Reporter) Hold() (outermost bool) {
	outermost, r.holding = !r.holding, true
	return outermost
}

// Release ends a [Reporter.Hold], and reports what was held.
func (r *Reporter) Release(outermost bool) {
	if !outermost {
		return
	}
	held := r.held
	r.holding, r.held = false, nil
	for _, err := range held {
		r.Report(err)
	}
}
