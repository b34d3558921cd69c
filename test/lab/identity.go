package lab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/client-go/util/keyutil"
)

// An identity is one lab's secrets. One self-signed certificate is both its CA and its serving certificate.
type identity struct {
	cert, key []byte
	// token is the administrator's.
	token string
}

func newIdentity() (*identity, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "kubernetes"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		DNSNames:              []string{"localhost"},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(0, 1, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
		IsCA:                  true,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private)
	if err != nil {
		return nil, err
	}
	key, err := keyutil.MarshalPrivateKeyToPEM(private)
	return &identity{cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), key: key, token: rand.Text()}, err
}

// An authenticator is the API server's token webhook, as in EKS. It lets a running lab gain users.
type authenticator struct {
	server *httptest.Server
	mu     sync.Mutex
	users  map[string]authenticationv1.UserInfo
}

func newAuthenticator() *authenticator {
	a := &authenticator{users: map[string]authenticationv1.UserInfo{}}
	a.server = httptest.NewServer(http.HandlerFunc(a.review))
	return a
}

func (a *authenticator) review(w http.ResponseWriter, r *http.Request) {
	var review authenticationv1.TokenReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	a.mu.Lock()
	review.Status.User, review.Status.Authenticated = a.users[review.Spec.Token]
	a.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review) // The API server asks again if this is lost.
}

// Token returns a bearer token that the API server takes for this user. RBAC decides what it may do.
func (l *Lab) Token(user authenticationv1.UserInfo) string {
	token := rand.Text()
	l.users.mu.Lock()
	defer l.users.mu.Unlock()
	l.users.users[token] = user
	return token
}
