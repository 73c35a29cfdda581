FROM python:3.11-slim
WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --system --uid 10001 noshow \
    && install --directory --owner noshow --mode 700 /data
USER noshow
WORKDIR /data
ENV NOSHOW_DATA_DIR=/data PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["noshow", "serve", "--host", "0.0.0.0"]
