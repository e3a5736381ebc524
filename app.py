"""The workbench: `streamlit run app.py`, or `casewise serve`."""

import streamlit as st

from casewise.ui import server

app = st.App(server.main, secrets=server.secrets(), middleware=server.MIDDLEWARE, lifespan=server.lifespan)
