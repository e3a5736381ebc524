"""The workbench: `streamlit run app.py`, or `casewise serve`."""

import streamlit as st

from casewise.ui import server

app = st.App(server.main, middleware=server.MIDDLEWARE, lifespan=server.lifespan)
