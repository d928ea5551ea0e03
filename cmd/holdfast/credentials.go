package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

// credentials are a login as it is saved. The token is good for that server alone.
type credentials struct {
	Server         string `json:"server"`
	Token          string `json:"token"`
	OrganizationID string `json:"organizationId,omitempty"`
}

func loginPath() (string, error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for a saved login (%w); use --server and --token instead", err)
	}
	return filepath.Join(folder, "holdfast", "login.json"), nil
}

// savedLogin gives empty credentials if nobody has signed in.
func savedLogin() (credentials, error) {
	path, err := loginPath()
	if err != nil {
		return credentials{}, err
	}
	saved, err := readCredentials(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return credentials{}, fmt.Errorf("%w; replace it with `holdfast login --server URL`", err)
	}
	return saved, nil
}

func (c credentials) saveAsLogin() error {
	path, err := loginPath()
	if err != nil {
		return err
	}
	return c.write(path)
}

func readCredentials(path string) (credentials, error) {
	var c credentials
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	if err != nil {
		return credentials{}, fmt.Errorf("cannot read the login in %s: %w", path, err)
	}
	return c, nil
}

func (c credentials) write(path string) error {
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return safe.WriteFile(path, text)
}
