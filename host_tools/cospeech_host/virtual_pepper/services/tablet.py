"""ALTabletService. It keeps track of what would be on the screen; no browser runs behind it."""

from cospeech_host.virtual_pepper.service import Service, api

HEAD_ADDRESS = "198.18.0.1"  # the head as the tablet sees it; only ever compared, never contacted


class ALTabletService(Service):
    SIGNALS = {
        "onPageStarted": "()",
        "onPageFinished": "()",
        "onLoadPageError": "(iss)",
        "onConsoleMessage": "(s)",
        "onTouchDown": "(ff)",
        "onJSEvent": "(s)",
    }
    url = ""
    visible = False

    @api
    def loadUrl(self, url: str) -> bool:
        self.url = url
        self.signals["onPageStarted"]()
        if problem := self._problem(url):
            self.signals["onLoadPageError"](-1, problem, url)
        else:
            self.signals["onPageFinished"]()
        return True

    def _problem(self, url: str) -> str:
        apps_url = f"http://{HEAD_ADDRESS}/apps/"
        if not url.startswith(apps_url):
            return "net::ERR_CONNECTION_REFUSED"  # localhost is the tablet itself, and there is no internet
        uuid, _, page = url.removeprefix(apps_url).split("?")[0].split("#")[0].partition("/")
        return (
            "" if (self.naoqi.packages.folder / uuid / "html" / (page or "index.html")).is_file() else "404"
        )

    @api
    def loadApplication(self, uuid: str) -> bool:
        url = f"http://{HEAD_ADDRESS}/apps/{uuid}/index.html"
        return not self._problem(url) and self.loadUrl(url)

    @api
    def showWebview(self, url: str = "") -> bool:
        if url:
            self.loadUrl(url)
        self.visible = True
        return True

    @api
    def hideWebview(self) -> bool:
        self.visible = False
        return True

    @api
    def reloadPage(self, bypassCache: bool) -> None:
        self.loadUrl(self.url)

    @api
    def cleanWebview(self) -> None:
        self.url = ""

    @api
    def resetTablet(self) -> None:
        self.url, self.visible = "", False

    @api
    def robotIp(self) -> str:
        return HEAD_ADDRESS

    @api
    def wakeUp(self) -> None:
        """The screen here never sleeps."""
