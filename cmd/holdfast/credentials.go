package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

// credentials are a login as it is saved. The token is good for that server alone.
type credentials struct {
	Server         string `json:"server"`
	Token          string `json:"token"`
	OrganizationID string `json:"organizationId,omitempty"`
	CAFile         string `json:"caFile,omitempty"`
}

func (c credentials) client() (*client.Client, error) {
	if c.CAFile == "" {
		return client.New(c.Server, c.Token), nil
	}
	ca, err := safe.ReadCA(c.CAFile)
	if err != nil {
		return nil, fmt.Errorf("%w; give --ca-file a copy of the server's ca.pem", err)
	}
	return client.New(c.Server, c.Token, client.WithRoots(safe.Roots(ca))), nil
}

// trusting gives the login the CA that was typed or, failing that, the one saved for the same server.
func (c credentials) trusting(caFile string) credentials {
	c.CAFile = caFile
	saved, _ := savedLogin() // A command that brings its own proof needs no saved login.
	if caFile == "" && saved.isFor(c.Server) {
		c.CAFile = saved.CAFile
	}
	return c
}

func (c credentials) isFor(address string) bool {
	own, err := safe.ServerURL(c.Server)
	return err == nil && own == address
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
	// The login keeps a copy of the CA, since the original may be a download or in another user's folder.
	if c.CAFile != "" {
		ca, err := safe.ReadCA(c.CAFile)
		if err != nil {
			return err
		}
		c.CAFile = filepath.Join(filepath.Dir(path), "ca-"+safe.Digest(ca)[:8]+".pem")
		if err := safe.WriteFile(c.CAFile, []byte(ca)); err != nil {
			return err
		}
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
