package safe

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
)

// caBytesMax is several times a whole system's bundle.
const caBytesMax = 4 << 20

// ReadCA gives the certificates in a PEM file, without anything else that it holds, such as a key.
func ReadCA(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("read the CA file: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, caBytesMax+1))
	if err != nil {
		return "", fmt.Errorf("read the CA file: %w", err)
	}
	if len(text) > caBytesMax {
		return "", fmt.Errorf("the CA file %s is over 4 MiB", path)
	}
	var certificates []byte
	for block, rest := pem.Decode(bytes.TrimPrefix(text, []byte("\uFEFF"))); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err == nil && block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
	if certificates == nil {
		return "", fmt.Errorf("the CA file %s holds no PEM certificate, which starts with -----BEGIN CERTIFICATE-----", path)
	}
	return string(certificates), nil
}

// Roots gives the system's authorities and those in ca, which came from [ReadCA]. With none it gives nil,
// which to crypto/tls means the system's.
func Roots(ca string) *x509.CertPool {
	if ca == "" {
		return nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool() // A machine without any can still reach this server.
	}
	roots.AppendCertsFromPEM([]byte(ca))
	return roots
}

// ExplainTrust adds the fix to an error about an unknown authority, and leaves any other as it is.
func ExplainTrust(err error) error {
	if errors.As(err, new(x509.UnknownAuthorityError)) {
		return fmt.Errorf("%w; if the server has a private CA, give --ca-file a copy of its ca.pem", err)
	}
	return err
}
