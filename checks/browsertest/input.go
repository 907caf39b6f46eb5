package browsertest

import (
	"fmt"
	"math"
)

// These stand for keys in the text given to [Tab.Type].
const (
	Backspace = "\ue003"
	Enter     = "\ue006"
	PageDown  = "\ue00f"
	Down      = "\ue015"
)

// A Point is a place in the page, in CSS pixels.
type Point struct{ X, Y float64 }

// Type presses a key for each character.
func (tab *Tab) Type(text string) {
	tab.t.Helper()
	var actions []object
	for _, key := range text {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	tab.perform("key", actions)
}

// Focus waits until an element is shown, and gives it the keyboard.
func (tab *Tab) Focus(selector string) {
	tab.t.Helper()
	tab.Centre(selector)
	Eval[bool](tab, fmt.Sprintf("(document.querySelector(%q).focus(), true)", selector))
}

// Centre waits until an element is shown, and returns its middle.
func (tab *Tab) Centre(selector string) Point {
	tab.t.Helper()
	tab.WaitFor(fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", selector))
	return Eval[Point](tab, fmt.Sprintf(`((element) => {
		element.scrollIntoView({block: "nearest"});
		const {x, y, width, height} = element.getBoundingClientRect();
		return {X: x + width / 2, Y: y + height / 2};
	})(document.querySelector(%q))`, selector))
}

// Click clicks the mouse at a point.
func (tab *Tab) Click(at Point) {
	tab.t.Helper()
	tab.Press(at)
	tab.Release()
}

// Press moves the mouse, and holds its button down.
func (tab *Tab) Press(at Point) {
	tab.t.Helper()
	tab.Move(at)
	tab.perform("pointer", []object{{"type": "pointerDown", "button": 0}})
}

// Move moves the mouse.
func (tab *Tab) Move(to Point) {
	tab.t.Helper()
	tab.perform("pointer", []object{{"type": "pointerMove", "x": math.Round(to.X), "y": math.Round(to.Y)}})
}

// Release lets the mouse's button go.
func (tab *Tab) Release() {
	tab.t.Helper()
	tab.perform("pointer", []object{{"type": "pointerUp", "button": 0}})
}

func (tab *Tab) perform(device string, actions []object) {
	tab.t.Helper()
	tab.call("input.performActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}
