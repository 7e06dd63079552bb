package session

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// cipherOf derives its key from a secret that the database never sees, so a dump discloses no token.
func cipherOf(secret string) (cipher.AEAD, error) {
	key := sha256.Sum256([]byte("key\x00" + secret))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, fmt.Errorf("prepare the session's key: %w", err)
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func seal(secret string, held credential) ([]byte, error) {
	aead, err := cipherOf(secret)
	if err != nil {
		return nil, err
	}
	plain, err := json.Marshal(held)
	if err != nil {
		return nil, fmt.Errorf("encode the credential: %w", err)
	}
	return aead.Seal(nil, nil, plain, nil), nil
}

func unseal(secret string, sealed []byte) (held credential, err error) {
	aead, err := cipherOf(secret)
	if err != nil {
		return held, err
	}
	plain, err := aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return held, fmt.Errorf("decrypt the credential: %w", err)
	}
	err = json.Unmarshal(plain, &held)
	return held, err
}
