package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"
)

// connectFile is the config file of the connect command. It holds no secret.
type connectFile struct {
	Server string         `toml:"server"`
	State  string         `toml:"state"`
	CAFile string         `toml:"ca_file"`
	Agents []connectAgent `toml:"agent"`

	dir string // Relative paths start here, and programs run here.
}

func readConnectFile(path string) (file connectFile, err error) {
	meta, err := toml.DecodeFile(path, &file)
	if err != nil {
		return file, fmt.Errorf("read %s: %w", path, err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return file, fmt.Errorf("%s: unknown key %s; the file takes server, state and ca_file, and each [[agent]] takes "+
			"name, id, exec, openai, model, api_key_env, system_prompt and parallel", path, unknown[0])
	}
	if len(file.Agents) == 0 {
		return file, fmt.Errorf("%s describes no agent; add an [[agent]] table", path)
	}
	file.dir = filepath.Dir(path)
	for _, named := range []*string{&file.State, &file.CAFile} {
		if *named != "" && !filepath.IsAbs(*named) {
			*named = filepath.Join(file.dir, *named)
		}
	}
	for i := range file.Agents {
		agent := &file.Agents[i]
		if agent.APIKeyEnv == "" {
			continue
		}
		if agent.APIKey = os.Getenv(agent.APIKeyEnv); agent.APIKey == "" {
			// Not quoted, in case the key itself was written there.
			return file, fmt.Errorf("%s: agent %q: the environment variable that api_key_env names is not set", path, agent.Name)
		}
		defer os.Unsetenv(agent.APIKeyEnv) // So that other agents' programs do not inherit it.
	}
	return file, nil
}
