package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/url"
	"strings"
)

// TokenVariable is the environment variable from which the command takes the token.
const TokenVariable = "EDSCORE_TOKEN"

// shortestToken is the length below which a token could be guessed.
const shortestToken = 16

// Address resolves the address to listen on. It refuses one that other machines can reach, unless there is a token.
func Address(address, token string) (*net.TCPAddr, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; give a host and a port, as in 127.0.0.1:8080", err)
	case token == "" && !resolved.IP.IsLoopback():
		return nil, fmt.Errorf("other machines can reach %s, so set %s to a secret that clients send as a bearer token",
			address, TokenVariable)
	case token != "" && len(token) < shortestToken:
		return nil, fmt.Errorf("%s has %d characters, and needs at least %d", TokenVariable, len(token), shortestToken)
	}
	return resolved, nil
}

// checkAccess demands the token, if there is one. Without one it keeps out the pages of other sites,
// which a browser on this machine would otherwise let through to loopback.
func (s *Server) checkAccess(x *exchange, public bool) error {
	switch {
	case public:
		return nil
	case s.config.Token != "":
		return s.checkToken(x)
	case !namesLoopback(x.request.Host):
		return forbidden.because("the Host must be localhost or a loopback address, unless %s is set", TokenVariable)
	case s.origins.Check(x.request) != nil:
		return forbidden.because("the request comes from a page of another site")
	}
	return nil
}

func (s *Server) checkToken(x *exchange) error {
	scheme, token, _ := strings.Cut(x.request.Header.Get("Authorization"), " ")
	// Comparing hashes takes a time that tells nothing of the token's length.
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	wanted := sha256.Sum256([]byte(s.config.Token))
	if strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 {
		return nil
	}
	x.Header().Set("WWW-Authenticate", "Bearer")
	return unauthorized.because("the token is missing or wrong; send the header Authorization: Bearer TOKEN")
}

func namesLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
