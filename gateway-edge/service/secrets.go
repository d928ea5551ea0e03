package service

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"

	"github.com/holdfast-chat/holdfast/actors/input"
)

// A token is a prefix, the ids of its owner and a secret, joined by dots. Only its hash is stored.
const (
	personTokenPrefix    = "hf"
	connectorTokenPrefix = "hfc"
	invitePrefix         = "hfi"
	resetPrefix          = "hfr"
)

func newToken(prefix string, owner ...string) (token string, hash []byte) {
	token = prefix + "." + strings.Join(owner, ".") + "." + strings.ToLower(rand.Text())
	return token, hashOf(token)
}

// readCode gives the owner that a code from a link names, and its hash. It forgives case and outer spaces.
func readCode(prefix, typed string) (ownerID string, hash []byte) {
	code := strings.ToLower(strings.TrimSpace(typed))
	ownerID, _, _ = strings.Cut(strings.TrimPrefix(code, prefix+"."), ".")
	return ownerID, hashOf(code)
}

func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// newSetupCode gives 80 random bits as XXXX-XXXX-XXXX-XXXX.
func newSetupCode() string {
	code := rand.Text()
	return code[:4] + "-" + code[4:8] + "-" + code[8:12] + "-" + code[12:16]
}

func setupCodeHash(code string) []byte { return hashOf(input.SetupCode(code)) }

// Argon2id's costs. They are stored with each hash, so they can rise.
const (
	argonMemoryKiB = 19 * 1024
	argonPasses    = 2
	argonKeyBytes  = 32
	argonFormat    = "$argon2id$v=19$m=%d,t=%d,p=1$%s"
	// hashesAtOnce bounds the memory and the share of the processor that sign-ins can take.
	hashesAtOnce = 2
)

func hashPassword(password string) string {
	return derivePassword(password, []byte(rand.Text()), argonMemoryKiB, argonPasses)
}

func derivePassword(password string, salt []byte, memoryKiB, passes uint32) string {
	key := argon2.IDKey([]byte(password), salt, passes, memoryKiB, 1, argonKeyBytes)
	return fmt.Sprintf(argonFormat, memoryKiB, passes, base64.RawStdEncoding.EncodeToString(salt)+"$"+base64.RawStdEncoding.EncodeToString(key))
}

// passwordMatches takes as long without a stored hash as with one, so as not to show who has an account.
func passwordMatches(stored, password string) bool {
	var (
		memoryKiB, passes uint32
		saltAndKey        string
	)
	if _, err := fmt.Sscanf(stored, argonFormat, &memoryKiB, &passes, &saltAndKey); err != nil {
		hashPassword(password)
		return false
	}
	encodedSalt, _, _ := strings.Cut(saltAndKey, "$")
	salt, err := base64.RawStdEncoding.DecodeString(encodedSalt)
	return err == nil && subtle.ConstantTimeCompare([]byte(stored), []byte(derivePassword(password, salt, memoryKiB, passes))) == 1
}
