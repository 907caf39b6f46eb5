package service

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/spatial"
)

// firstOptionalColumn is the field number from which a column may be left empty.
const firstOptionalColumn = 10

// checkShape makes sure that the columns of each table are of one length, so
// that the other checks can index them freely.
func checkShape(b *pb.Batch) fault {
	batch := b.ProtoReflect()
	if f := checkFields(batch); f != nil {
		return f
	}
	fields := batch.Descriptor().Fields()
	for i := range fields.Len() {
		if field := fields.Get(i); field.Message() != nil && batch.Has(field) {
			if f := checkColumns(batch.Get(field).Message()); f != nil {
				f.Table = string(field.Name())
				f.Message = f.Table + ": " + f.Message
				return f
			}
		}
	}
	return nil
}

func checkColumns(table protoreflect.Message) fault {
	columns := table.Descriptor().Fields()
	rows := table.Get(columns.Get(0)).List().Len()
	for i := 1; i < columns.Len(); i++ {
		column := columns.Get(i)
		if n := table.Get(column).List().Len(); n != rows && (n > 0 || column.Number() < firstOptionalColumn) {
			return refuse(malformed, "column %s has %d rows and column %s has %d; make them equal", columns.Get(0).Name(), rows, column.Name(), n)
		}
	}
	return checkFields(table)
}

// checkFields refuses what a newer game may send. To skip it could be to skip a veto.
func checkFields(m protoreflect.Message) fault {
	if len(m.GetUnknown()) == 0 {
		return nil
	}
	return refuse(malformed, "there is a field that this service does not know; use its version of relevancy.proto, or upgrade it")
}

// cell reads a column that may have been left empty.
func cell[T any](column []T, row int) (value T) {
	if row < len(column) {
		return column[row]
	}
	return value
}

func vector(x, y, z []float64, row int) spatial.Vec3 {
	return spatial.Vec3{X: cell(x, row), Y: cell(y, row), Z: cell(z, row)}
}
