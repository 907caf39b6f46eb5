package replica

// A commandLog has the reliable commands that a gateway could still lose. Only a gateway
// confirms commands, and it begins before its welcome, so from then on others need no log.
type commandLog struct {
	commands []loggedCommand // by number
	bytes    int

	isConfirmed, isOff bool
}

type loggedCommand struct {
	number  uint64
	message []byte
}

func (l *commandLog) add(number uint64, message []byte) {
	if !l.isOff {
		l.commands = append(l.commands, loggedCommand{number, message})
		l.bytes += len(message)
	}
}

// confirm lets go of those up to a number, which the game server has.
func (l *commandLog) confirm(number uint64) {
	l.isConfirmed = true
	for len(l.commands) > 0 && l.commands[0].number <= number {
		l.bytes -= len(l.commands[0].message)
		l.commands[0], l.commands = loggedCommand{}, l.commands[1:]
	}
}

func (l *commandLog) noteWelcome() {
	if !l.isConfirmed {
		*l = commandLog{isOff: true}
	}
}
