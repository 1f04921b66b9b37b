package scaffold

// pythonExample has the files that every plugin in Python needs.
const pythonExample = "examples/plugins/nextresponse/"

func (p *Plugin) addPython() error {
	p.Source = "main.py"
	p.Commands = []string{
		"python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
		".venv/bin/python -m unittest",
	}
	p.Copied = "`serve.py` and `objective_pb2.py` are copies of edscore's own, and speak its protocol.\n" +
		"They need Python 3.11 or later."
	p.files[".gitignore"] = []byte("/.venv/\n/out/\n__pycache__/\n")
	shared := []string{"serve.py", "objective_pb2.py", "objective_pb2.pyi", "requirements.txt", "pyproject.toml"}
	for _, name := range shared {
		if err := p.copyFile(name, Sources, pythonExample+name); err != nil {
			return err
		}
	}
	// The program is the script that runs main.py in the virtual environment.
	if err := p.copyFile(p.Name, Sources, pythonExample+"nextresponse"); err != nil {
		return err
	}
	return p.copyStarter(own, "python")
}
