package token

import "github.com/golang-jwt/jwt/v5"

// ed25519Method is EdDSA under the name that RFC 9864 gives it.
type ed25519Method struct{ *jwt.SigningMethodEd25519 }

func (ed25519Method) Alg() string { return "Ed25519" }

// The parser finds a method only in its library's registry.
func init() {
	method := ed25519Method{jwt.SigningMethodEdDSA}
	jwt.RegisterSigningMethod(method.Alg(), func() jwt.SigningMethod { return method })
}
