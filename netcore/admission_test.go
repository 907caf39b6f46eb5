package netcore_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

func TestALoggedApplicantShowsItsAddressButNotItsToken(t *testing.T) {
	applicant := netcore.Applicant{Token: "sesame", Address: "192.0.2.1:5"}
	tt.WantHidden(t, applicant, "sesame")
	if got := fmt.Sprintf("%+v", applicant); !strings.Contains(got, "Token:(hidden) Address:192.0.2.1:5") {
		t.Errorf("it prints as %s", got)
	}
}
