package api

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"commentd/internal/identity"
)

var (
	errNoToken   = refusal(fasthttp.StatusUnauthorized, "token_required", "this route needs a token: send Authorization: Bearer …")
	errBadToken  = refusal(fasthttp.StatusUnauthorized, "bad_token", "the token is not valid")
	errForbidden = refusal(fasthttp.StatusForbidden, "forbidden", "the token does not allow this")
)

// admit sets c.caller, and refuses a caller who may not use the route.
func (s *Server) admit(c *call, needs access) (err error) {
	if needs == anyone || (needs == operator && c.side == Private) {
		return nil
	}
	c.caller, err = s.identify(&c.Request.Header)
	switch {
	case needs == reader:
		return nil
	case err != nil || needs == poster:
		return err
	case c.caller == nil:
		return errNoToken
	case !c.caller.Admin:
		return errForbidden
	}
	return nil
}

// identify returns nil for a request with no token.
func (s *Server) identify(header *fasthttp.RequestHeader) (*identity.Caller, error) {
	value := header.Peek(fasthttp.HeaderAuthorization)
	if len(value) == 0 {
		return nil, nil
	}
	scheme, token, _ := bytes.Cut(value, []byte(" "))
	caller, valid := s.authority.Identify(bytes.TrimSpace(token))
	if !valid || !bytes.EqualFold(scheme, []byte("Bearer")) {
		return nil, errBadToken
	}
	return &caller, nil
}
