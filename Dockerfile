# Its Python is built with profile-guided and link-time optimization.
ARG BASE=python:3.14-slim-bookworm

FROM $BASE AS build
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 VIRTUAL_ENV=/opt/kifu
WORKDIR /source
# The lock also has the development tools, so it only pins and checks what Kifu itself needs.
COPY pyproject.toml requirements.lock ./
RUN sed -n '/^uv==/,/#/p' requirements.lock > uv.txt \
    && pip install --quiet --no-cache-dir --require-hashes --requirement uv.txt \
    && python -m venv --without-pip /opt/kifu \
    && uv pip install --constraints requirements.lock --requirements pyproject.toml --extra s3
COPY README.md LICENSE ./
COPY libs libs
COPY services services
RUN uv pip install --no-deps --build-constraints requirements.lock .
# The checkout's own mode may hide it from our user, and COPY --chmod would need BuildKit.
COPY deploy/ready.py ./
RUN install --mode 644 ready.py /opt/ready.py

FROM $BASE
# The base has no bytecode, and our user can't write any, so each start would compile it again.
RUN python -m compileall -q -x site-packages /usr/local/lib
# A new volume takes the owner of the folder that it covers, which lets set-up write to it.
RUN useradd --uid 10001 --user-group --create-home kifu \
    && for name in ring nats postgres gateway projection workers sequencer archiver bossa household kakomist; do \
         install -d -o kifu -g kifu /secrets/$name; \
       done \
    && install -d -o kifu -g kifu -m 700 /archive /catalogue
COPY --from=build /opt/kifu /opt/kifu
COPY --from=build /opt/ready.py /opt/ready.py
ENV PATH=/opt/kifu/bin:$PATH KIFU_HOST=0.0.0.0
USER 10001:10001
WORKDIR /home/kifu
EXPOSE 8080 50051
ENTRYPOINT ["kifu"]
CMD ["serve"]
