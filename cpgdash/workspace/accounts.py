"""The people who may sign in. With no accounts there is one unnamed person, who owns everything."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from werkzeug.security import check_password_hash, generate_password_hash

from cpgdash.errors import InputError, listed
from cpgdash.storage import read_json, write_json

SHORTEST_PASSWORD = 10


@dataclass(frozen=True)
class User:
    """An administrator may change the lab's annotation, and owns what was made before there were accounts."""

    name: str
    admin: bool = False


LOCAL_USER = User("", admin=True)


@cache
def _decoy_hash() -> str:
    return generate_password_hash("")


class Accounts:
    def __init__(self, file: Path) -> None:
        self.file = file

    @property
    def required(self) -> bool:
        """Sign-in stays on once it has been on, so removing the last account does not open the server."""
        return self.file.exists()

    def _read(self) -> dict[str, dict[str, Any]]:
        return read_json(self.file)["users"] if self.required else {}

    def _write(self, users: dict[str, dict[str, Any]]) -> None:
        write_json(self.file, {"users": users}, indent=1)

    def _known(self, name: str) -> dict[str, dict[str, Any]]:
        users = self._read()
        if name.lower() not in users:
            raise InputError(f"There is no account '{name}'. The accounts are: {listed(users) or 'none'}.")
        return users

    def users(self) -> list[User]:
        return [User(name, entry["admin"]) for name, entry in sorted(self._read().items())]

    def add(self, name: str, password: str, *, admin: bool = False) -> User:
        """The first account is an administrator."""
        users, user = self._read(), name.lower()
        if not re.fullmatch(r"\w[\w.@+-]{0,63}", user):
            raise InputError(f"'{name}' cannot be an account name. Use up to 64 letters, digits and . @ + - _")
        if user in users:
            raise InputError(f"'{user}' already has an account. `cpgdash user password {user}` sets a new password.")
        admin = admin or not users
        self._write(users | {user: {"hash": _hashed(password), "admin": admin}})
        return User(user, admin)

    def set_password(self, name: str, password: str) -> None:
        users = self._known(name)
        users[name.lower()]["hash"] = _hashed(password)
        self._write(users)

    def remove(self, name: str) -> None:
        self._write({user: entry for user, entry in self._known(name).items() if user != name.lower()})

    def sign_in(self, name: str, password: str) -> str | None:
        """A key for the session cookie if the password is right. An unknown name takes as long as a known one."""
        entry = self._read().get(name.lower())
        right = check_password_hash(entry["hash"] if entry else _decoy_hash(), password)
        return _session_key(name.lower(), entry) if entry and right else None

    def signed_in(self, key: str) -> User | None:
        """Whose key this is. A new password, or the account's removal, ends its sessions."""
        name = key.rpartition(":")[0]
        entry = self._read().get(name)
        return User(name, entry["admin"]) if entry and key == _session_key(name, entry) else None


def _session_key(name: str, entry: dict[str, Any]) -> str:
    return f"{name}:{hashlib.sha256(entry['hash'].encode()).hexdigest()[:16]}"


def _hashed(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(f"That password is too short. Use at least {SHORTEST_PASSWORD} characters.")
    return generate_password_hash(password)
