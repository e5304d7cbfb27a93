from ._model_cache import recall_or_read as recall_or_read
from ._page import make_page as make_page
from ._page import notebook_html as notebook_html
from ._server import Explorer as Explorer
from ._session import Session as Session
from ._snapshot import Contents as Contents
