package connector

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	credentialFile = "credential.json"
	pairingTimeout = 30 * time.Second
)

type credential struct {
	wire.BootstrapResponse
	Server     string   `json:"server"`
	SpentCodes []string `json:"spent_codes"`  // Digests, so that an old command line still works.
	CA         string   `json:"ca,omitempty"` // PEM, trusted for this server alone.
}

func (c credential) save(path string) error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return safe.WriteFile(path, data)
}

// pair gives the saved credential, after trading the setup code for a new one if the code is new.
func pair(ctx context.Context, config Config) (credential, error) {
	path := filepath.Join(config.StateDir, credentialFile)
	saved, err := loadCredential(path)
	if err != nil {
		return saved, err
	}
	server := cmp.Or(config.Server, saved.Server)
	if server == "" {
		return saved, fmt.Errorf("%w: give the server's URL and a setup code from `holdfast gateways add`", ErrNotPaired)
	}
	if server, err = safe.ServerURL(server); err != nil {
		return saved, err
	}
	var ca string
	if config.CAFile != "" {
		if ca, err = safe.ReadCA(config.CAFile); err != nil {
			return saved, err
		}
	} else if server == saved.Server {
		ca = saved.CA
	}

	code := strings.TrimSpace(config.SetupCode)
	digest := safe.Digest(input.SetupCode(code))
	fresh := code != "" && !slices.Contains(saved.SpentCodes, digest)
	switch {
	case fresh:
	case saved.Server == "":
		return saved, fmt.Errorf("%w: give a setup code from `holdfast gateways add`", ErrNotPaired)
	case saved.Server != server:
		return saved, fmt.Errorf("%w with %s, but with %s: give that URL, or a new setup code", ErrNotPaired, server, saved.Server)
	case saved.CA != ca:
		saved.CA = ca
		return saved, saved.save(path)
	default:
		return saved, nil
	}

	granted, err := bootstrap(ctx, config, server, ca, code)
	if err != nil {
		return saved, fmt.Errorf("%w: %w", ErrPairing, err)
	}
	paired := credential{BootstrapResponse: granted, Server: server, SpentCodes: append(saved.SpentCodes, digest), CA: ca}
	if err := paired.save(path); err != nil {
		return saved, fmt.Errorf("the setup code is spent, but the credential could not be saved: %w", err)
	}
	config.Log.Info().Str("server", server).Str("connector", paired.ConnectorID).Msg("paired; later starts need no setup code")
	if saved.Server != "" && saved.ConnectorID != paired.ConnectorID {
		config.Log.Warn().Str("previous", saved.ConnectorID).
			Msg("the code is for another Gateway; the previous one's queue is set aside until it is paired here again")
	}
	return paired, nil
}

func loadCredential(path string) (saved credential, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	}
	if err != nil {
		return saved, fmt.Errorf("read the credential: %w", err)
	}
	if json.Unmarshal(data, &saved) != nil || saved.Server == "" || saved.ConnectorToken == "" || saved.ConnectorID == "" {
		return saved, fmt.Errorf("%s is damaged; delete it and pair again with a new setup code", path)
	}
	return saved, nil
}

func bootstrap(ctx context.Context, config Config, server, ca, code string) (granted wire.BootstrapResponse, err error) {
	ctx, cancel := context.WithTimeout(ctx, pairingTimeout)
	defer cancel()
	body, err := json.Marshal(wire.BootstrapRequest{
		Code: code, PluginVersion: config.Version, HostAPIVersion: wire.Host, ConnectorKind: wire.ConnectorKindGo,
	})
	if err != nil {
		return granted, errors.New("the setup code is not valid text")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server+wire.BootstrapPath, bytes.NewReader(body))
	if err != nil {
		return granted, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := httpClient(config, safe.Roots(ca)).Do(request)
	if err != nil {
		return granted, fmt.Errorf("cannot reach the server: %w", safe.ExplainTrust(err))
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return granted, errors.New(pairingRefusal(response.StatusCode))
	}
	err = json.UnmarshalRead(io.LimitReader(response.Body, answerBytesMax), &granted)
	granted.ConnectorToken = strings.TrimSpace(granted.ConnectorToken)
	if err != nil || granted.ConnectorToken == "" || granted.ConnectorID == "" {
		return granted, errors.New("the answer holds no credential; check that the URL is a Holdfast server's")
	}
	return granted, nil
}

func pairingRefusal(status int) string {
	switch {
	case status == http.StatusNotFound:
		return "the setup code is unknown, already used or replaced; check it and the URL, or get a new one with `holdfast gateways add`"
	case status == http.StatusGone:
		return "the setup code has expired; get a new one with `holdfast gateways add`"
	case status == http.StatusUpgradeRequired:
		return "this connector is too old for the server; update it"
	case status == http.StatusTooManyRequests:
		return "the server has seen too many attempts; try again in a minute"
	case status/100 == 3:
		return "the server redirects elsewhere; give the URL that it redirects to"
	case status/100 == 5:
		return fmt.Sprintf("the server is not available (HTTP %d); try again later", status)
	}
	return fmt.Sprintf("the server did not accept the request (HTTP %d)", status)
}
