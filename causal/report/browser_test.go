package report_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"testing"
)

func TestNothingOverlapsOrIsClippedInABrowser(t *testing.T) {
	chromium, _ := exec.LookPath("chromium")
	chrome, _ := exec.LookPath("google-chrome")
	if cmp.Or(chromium, chrome) == "" || testing.Short() {
		t.Skip("needs Chromium, and time to start it")
	}
	_, page := awkwardPage()
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir("testdata")))
	routes.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	server := httptest.NewServer(routes)
	defer server.Close()

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 { // Chromium has no sandbox for root.
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), cmp.Or(chromium, chrome), append(args, server.URL+"/layout.html")...).Output()
	if err != nil {
		t.Fatal(err)
	}
	if faults := regexp.MustCompile(`(?s)<pre id="faults">(.*?)</pre>`).FindSubmatch(dom); faults == nil || string(faults[1]) != "none" {
		t.Errorf("the layout has faults: %s", faults)
	}
}
