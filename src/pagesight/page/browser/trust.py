"""Making Chromium trust one more authority, without touching the user's own store."""

import ctypes
import re
import ssl
import subprocess
import sys
from pathlib import Path

from pagesight.common.errors import PagesightError


def home_that_trusts(certificates: Path, home: Path) -> dict[str, str]:
    """The environment for a Chromium that reads its authorities from an NSS database in `home`."""
    if sys.platform != "linux":
        raise PagesightError("Here Chromium takes its authorities from the system. Add the proxy's to that store.")
    (database := home / ".pki" / "nssdb").mkdir(parents=True, exist_ok=True)
    # In a process of its own, since NSS can be set up only once in each.
    command = [sys.executable, "-m", __name__, str(certificates), str(database)]
    if subprocess.run(command, capture_output=True, check=False).returncode:
        raise PagesightError(f"{certificates} could not be added to Chromium's authorities. Is it a valid certificate?")
    return {"HOME": str(home)}


def _import(certificates: str, database: str) -> None:
    """What `certutil -A -t C,,` does, through the library that Chromium itself needs."""
    nss, pointer = ctypes.CDLL("libnss3.so"), ctypes.c_void_p
    decode = ctypes.CDLL("libsmime3.so").CERT_DecodeCertFromPackage
    nss.PK11_GetInternalKeySlot.restype = nss.CERT_GetDefaultCertDB.restype = decode.restype = pointer
    failures = [nss.NSS_InitReadWrite(f"sql:{database}".encode())]
    slot, trust = pointer(nss.PK11_GetInternalKeySlot()), (ctypes.c_uint * 3)()
    failures += [nss.PK11_InitPin(slot, None, b""), nss.CERT_DecodeTrustString(trust, b"C,,")]
    text = Path(certificates).read_text(errors="replace")
    for number, pem in enumerate(re.findall(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", text, re.S)):
        der = ssl.PEM_cert_to_DER_cert(pem)
        if not (certificate := pointer(decode(der, len(der)))):
            sys.exit(1)
        failures.append(nss.PK11_ImportCert(slot, certificate, ctypes.c_ulong(0), b"proxy %d" % number, 0))
        failures.append(nss.CERT_ChangeCertTrust(pointer(nss.CERT_GetDefaultCertDB()), certificate, trust))
    sys.exit(any(failures))


if __name__ == "__main__":
    _import(*sys.argv[1:])
