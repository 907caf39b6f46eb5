// Package browsertest runs tests in headless Chromium and Firefox, over WebDriver
// BiDi. Firefox speaks it itself, and Chromium through ChromeDriver.
//
// The programs are those that REPGRAPH_CHROMIUM, REPGRAPH_CHROMEDRIVER and
// REPGRAPH_FIREFOX name, or else those on PATH. The tests of a browser that is
// missing are skipped; or they fail, if REPGRAPH_REQUIRE_BROWSER is set.
package browsertest
