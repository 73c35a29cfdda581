"""Against a stand-in for the hospital's provider."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
import requests
from cryptography.hazmat.primitives.asymmetric import rsa

KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        path, query = urlsplit(self.path).path, dict(parse_qsl(urlsplit(self.path).query))
        if path == "/authorization":
            self.server.nonce = query["nonce"]
            self.answer({}, 302, Location=f"{query['redirect_uri']}?code=c&state={query['state']}")
        elif path == "/jwks":
            self.answer(
                {
                    "keys": [
                        jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
                        | {"kid": "1", "alg": "RS256"}
                    ]
                }
            )
        else:
            self.answer(self.server.claims)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        token = jwt.encode({"sub": "1", "nonce": self.server.nonce}, self.server.key, "RS256", {"kid": "1"})
        self.answer({"id_token": token, "access_token": "a"})

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for header in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_only_a_known_person_with_a_verified_email_and_a_genuine_token_gets_in(site, provider):
    endpoints = ("authorization", "token", "userinfo", "jwks")
    site.environment |= {
        f"OIDC_{name.upper()}_URL": f"http://127.0.0.1:{provider.server_port}/{name}" for name in endpoints
    }
    site.environment |= {"OIDC_CLIENT_ID": "noshow", "OIDC_CLIENT_SECRET": "for this test"}
    site.add_user("agent")
    site.add_user("manager")
    site.sql("UPDATE hospital_user SET email = 'agent@hospital.example' WHERE username = 'agent'")
    site.serve("--web-only")

    def gets_in(key=KEY, **claims):
        provider.key, provider.claims, browser = key, claims, requests.Session()
        assert "Use your hospital account" in browser.get(site.url).text
        browser.get(f"{site.url}/oidc/authenticate/")
        return browser.get(f"{site.url}/uploads/", allow_redirects=False).status_code == 200

    assert gets_in(email="Agent@hospital.example", email_verified=True)
    assert not gets_in(email="agent@hospital.example", email_verified=False)
    assert not gets_in(email="stranger@hospital.example")
    assert not gets_in(email="")
    assert not gets_in(OTHER_KEY, email="agent@hospital.example")
