"""Starts the CoSpeech service: python2 app/main.py [--qi-url URL]"""

import os
import sys

if __name__ == "__main__":
    package_root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    sys.path.insert(0, os.path.join(package_root, "lib"))

    from cospeech_app.launch import main

    main(package_root)
