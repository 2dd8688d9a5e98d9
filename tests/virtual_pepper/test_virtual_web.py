import http.client

import pytest

from cospeech_host.virtual_pepper import wait_until
from cospeech_host.virtual_pepper.web import RobotWebServer

PAGE = """<script src="/libs/qimessaging/2/qimessaging.js"></script>
<script>
  var links = [];
  new QiSession(ready => { session = ready; links.push("up"); }, () => links.push("down"));
</script>"""


@pytest.fixture
def apps(tmp_path):
    html = tmp_path / "apps" / "mine" / "html"
    html.mkdir(parents=True)
    (html / "index.html").write_text(PAGE)
    (html.parent / "private.txt").write_text("not for the web")
    return tmp_path / "apps"


def status(server, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status


def test_only_html_folders_are_served_and_only_to_their_own_origin(apps):
    socket_path = "/libs/qimessaging/2/socket.io/1/websocket/session"
    with RobotWebServer("unused", apps) as server:
        assert (
            status(server, "/apps/mine/") == status(server, "/apps/mine/index.html", Origin=server.url) == 200
        )
        assert status(server, "/apps/mine") == 301
        for path in ["/apps/mine/../private.txt", "/apps/mine/%2e%2e/private.txt", "/apps/other/", "/"]:
            assert status(server, path) == 404
        for path in ["/apps/mine/", socket_path]:
            assert status(server, path, Origin="http://elsewhere.invalid") == 403
            assert status(server, path, Host=f"elsewhere.invalid:{server.port}") == 403


def test_a_page_calls_listens_and_reconnects(pepper, apps, page):
    with RobotWebServer(pepper.url, apps) as server:
        page.goto(server.url + "/apps/mine/")
        page.wait_for_function("links.length == 1")
        answers = page.evaluate("""async () => {
            const memory = await session.service("ALMemory");
            window.touches = [];
            const subscriber = await memory.subscriber("MiddleTactilTouched");
            await subscriber.signal.connect(value => touches.push(value));
            await memory.insertData("Key", ["é", 1.5, {a: true}]);
            return [await memory.getData("Key"), await session.service("Nobody").catch(String)];
        }""")
        assert answers[0] == ["é", 1.5, {"a": True}] and "Nobody" in answers[1]
        pepper.touch()
        page.wait_for_function("touches.length == 2")

        pepper.service("ALMemory").insertData("Key", float("nan"))
        read = "session.service('ALMemory').then(memory => memory.getData('Key')).catch(String)"
        assert "JSON" in page.evaluate(read)

        pepper.set_call_fault("ALMemory.getData", delay_s=60)
        page.evaluate(f"() => {{ window.waiting = {read}; }}")
        wait_until(lambda: page.evaluate("1") and len(pepper.calls("ALMemory.getData")) == 3)
        server.drop_connections()
        assert "disconnected" in page.evaluate("waiting")
        page.wait_for_function("links.join() == 'up,down,up'")
        pepper.restart_naoqi()
        page.wait_for_function("links.join() == 'up,down,up,down,up'")
