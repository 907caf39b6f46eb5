package document

import "reflect"

// An Object is a part of a JSON Schema.
type Object = map[string]any

// Schema describes, in JSON Schema, the usual spelling of what a [Decoder]
// takes for a type that has passed [Check].
func Schema(t reflect.Type) Object { return anyValue().schema(t) }

// Ref refers to one of a schema's definitions.
func Ref(name string) Object { return Object{"$ref": "#/definitions/" + name} }

func anyOf(schemas ...Object) Object { return Object{"anyOf": schemas} }

func (r rule) schema(t reflect.Type) Object {
	switch kind := t.Kind(); {
	case r.ref != "":
		return Ref(r.ref)
	case t == rawType, kind == reflect.Interface:
		return Object{}
	case kind == reflect.Pointer:
		return r.schema(t.Elem())
	case kind == reflect.String && r.words != nil:
		return Object{"enum": r.words}
	case kind == reflect.String, isText(t):
		return Object{"type": "string"}
	case kind == reflect.Bool:
		return Object{"type": "boolean"}
	case isNumber(reflect.Zero(t)):
		return r.within(t).numberSchema(!reflect.Zero(t).CanFloat())
	case t == vectorType:
		return r.schema(reflect.TypeFor[[3]float64]())
	case kind == reflect.Array:
		return Object{"type": "array", "items": r.schema(t.Elem()), "minItems": t.Len(), "maxItems": t.Len()}
	case kind == reflect.Slice:
		return anyOf(r.schema(t.Elem()), Object{"type": "array", "items": r.schema(t.Elem())})
	case kind == reflect.Map:
		return Object{"type": "object", "additionalProperties": r.schema(t.Elem())}
	}
	return structSchema(t)
}

func structSchema(t reflect.Type) Object {
	fields, _ := fieldsOf(t)
	properties, required := Object{}, []string{}
	for _, f := range fields {
		property := f.schema(f.typ)
		if f.doc != "" {
			property["description"] = f.doc
		}
		properties[f.key] = property
		if f.required {
			required = append(required, f.key)
		}
	}
	schema := Object{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
	if len(required) > 0 {
		schema["type"], schema["required"] = "object", required
	}
	return schema
}

func (r rule) numberSchema(whole bool) Object {
	number := Object{"type": "number"}
	if whole {
		number["type"] = "integer"
	}
	if r.above {
		number["exclusiveMinimum"] = r.min
	} else if r.hasMin() {
		number["minimum"] = r.min
	}
	if r.hasMax() {
		number["maximum"] = r.max
	}
	forms := []Object{number}
	if r.unit != "" {
		forms = append(forms, Object{"type": "string", "pattern": `^[0-9.][0-9._]* ?[A-Za-z/]*$`})
	}
	if r.endless != "" {
		forms = append(forms, Object{"const": r.endless})
	}
	if len(forms) == 1 {
		return number
	}
	return anyOf(forms...)
}
